//===- Legalize.cpp - The order of the legalizer's steps ------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "Backend/SPIRV/Legalize/Conventions.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"

using namespace llvm;
namespace opencl = mlir::kin::opencl;

/// PoCL arranges a kernel's work items before it optimizes, and is several
/// times faster if short loops are gone by then. `instcombine` and `indvars`
/// are left to the driver, since they make types that SPIR-V lacks.
static constexpr StringLiteral kSimplification =
    "function(sroa,sccp,early-cse<memssa>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,"
    "sroa,early-cse<memssa>,simplifycfg)";

namespace {
/// Runs upstream's passes and Kin's steps, in turn, on one module.
class Runner {
public:
  Runner(Module &module, TargetMachine &machine)
      : module(module), builder(&machine), library(machine.getTargetTriple()) {
    library.disableAllFunctions();
  }

  void run(ModulePassManager passes) {
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager callGraphs;
    ModuleAnalysisManager modules;
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(callGraphs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, callGraphs, modules);
    passes.run(module, modules);
  }

  /// Passes that are named as for `opt`.
  void run(StringRef names) {
    ModulePassManager passes;
    cantFail(builder.parsePassPipeline(passes, names));
    run(std::move(passes));
  }

  void run(void (*step)(Function &)) {
    for (Function &function : module)
      if (!function.isDeclaration())
        step(function);
  }

private:
  Module &module;
  PassBuilder builder;
  TargetLibraryInfoImpl library;
};
} // namespace

static ModulePassManager getInliner(unsigned threshold) {
  ModulePassManager passes;
  // LLVM scales the threshold in an `int`.
  passes.addPass(ModuleInlinerWrapperPass(
      getInlineParams(static_cast<int>(std::min(threshold, 1u << 24)))));
  return passes;
}

/// Linked code from C takes a pointer to any memory as a private one.
static ModulePassManager getSpaceInference() {
  ModulePassManager passes;
  for (unsigned space : {opencl::Private, opencl::Generic})
    passes.addPass(
        createModuleToFunctionPassAdaptor(InferAddressSpacesPass(space)));
  return passes;
}

static void expandConstantAddresses(Module &module) {
  SmallVector<Constant *> variables(make_pointer_range(module.globals()));
  convertUsersOfConstantsToInstructions(variables);
  for (Constant *variable : variables)
    variable->removeDeadConstantUsers();
}

/// In SPIR-V, a block comes after those that dominate it.
static void sortBlocks(Function &function) {
  BasicBlock *last = nullptr;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    if (last)
      block->moveAfter(last);
    last = block;
  }
}

/// What the steps leave comes from linked code, or from an integer that an op's
/// expansion has doubled.
static Error checkTypes(Module &module) {
  for (Function &function : module) {
    for (Instruction &op : instructions(function)) {
      Type *type = op.getType()->getScalarType();
      if ((!type->isIntegerTy() && !type->isFloatingPointTy()) ||
          kin::isPlainScalar(type) || type->isHalfTy())
        continue;
      std::string message;
      raw_string_ostream(message)
          << "'" << function.getName() << "' needs LLVM's '"
          << op.getOpcodeName() << "' on " << *type << ", which SPIR-V lacks";
      return createStringError(message);
    }
  }
  return Error::success();
}

Error kin::legalize(Module &module, TargetMachine &machine,
                    unsigned inlineThreshold) {
  StripDebugInfo(module);
  Runner runner(module, machine);
  runner.run(getInliner(inlineThreshold));

  // Addresses can be followed once they are out of the memrefs' descriptors.
  runner.run(splitAggregates);
  runner.run("function(sroa,early-cse,adce)");
  runner.run(getSpaceInference());
  runner.run(recoverGlobalIds);
  runner.run(kSimplification);

  runner.run("function(scalarize-masked-mem-intrin,lower-switch)");
  runner.run(expandVectorCode);
  runner.run("function(scalarizer<load-store>,instsimplify)");
  // A vector of addresses has hidden them until now.
  runner.run(getSpaceInference());

  expandConstantAddresses(module);
  defineEntryPoints(module);
  // Each of these may make what a later one removes.
  runner.run(lowerAtomics);
  runner.run(emulateNarrowFloats);
  runner.run(expandIntrinsics);
  runner.run(hideNegations);
  runner.run(splitAggregates);
  runner.run("function(early-cse,adce)");
  runner.run(exposePrivateArrays);
  expandConstantAddresses(module);
  flattenMemory(module);
  runner.run(widenIntegers);
  runner.run("function(dce,unreachableblockelim),globaldce");
  expandConstantAddresses(module);
  pinVariableTypes(module);
  runner.run(sortBlocks);

  std::string faults;
  raw_string_ostream os(faults);
  if (verifyModule(module, &os))
    return createStringError(StringRef(faults).trim());
  return checkTypes(module);
}
