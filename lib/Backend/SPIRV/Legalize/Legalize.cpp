//===- Legalize.cpp - The order of the legalizer's steps ------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "LLVMIR/Modules.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"

using namespace llvm;
using namespace llvm::kin;

#define DEBUG_TYPE "kin-spirv-legalize"

/// PoCL arranges a kernel's work items before it optimizes, and is several
/// times faster if short loops are gone by then. `instcombine` and `indvars`
/// are left to the driver, since they make types that SPIR-V lacks.
static constexpr StringLiteral kSimplification =
    "function(sroa,sccp,early-cse<memssa>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,"
    "sroa,early-cse<memssa>,simplifycfg)";

CallInst *kin::callBuiltin(IRBuilderBase &b, const Twine &name,
                           const Twine &parameters, Type *result,
                           ArrayRef<Value *> arguments) {
  CallInst *call =
      callByName(b, opencl::mangle(name, parameters), result, arguments);
  cast<Function>(call->getCalledOperand())
      ->setCallingConv(CallingConv::SPIR_FUNC);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

bool kin::isPlainScalar(Type *type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() &&
          is_contained({1u, 8u, 16u, 32u, 64u}, type->getIntegerBitWidth()));
}

namespace {
/// Runs upstream's passes and Kin's steps, in turn, on one module.
struct StepRunner {
  void run(ModulePassManager passes) {
    runPasses(module, builder, std::move(passes), /*isFreestanding=*/true);
  }

  /// Passes that are named as for `opt`.
  void run(StringRef names) {
    ModulePassManager passes;
    cantFail(builder.parsePassPipeline(passes, names));
    run(std::move(passes));
    LLVM_DEBUG(dbgs() << module.getInstructionCount() << " instructions after "
                      << names << "\n");
  }

  void run(void (*step)(Function &)) {
    for (Function &function : module)
      if (!function.isDeclaration())
        step(function);
  }

  Module &module;
  PassBuilder builder;
};
} // namespace

static ModulePassManager getInliner(int threshold) {
  ModulePassManager passes;
  passes.addPass(ModuleInlinerWrapperPass(getInlineParams(threshold)));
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

/// Refuses a type that no step can remove. Such a type comes from linked code,
/// or from the expansion of an op into an integer of twice its width.
static Error checkTypes(Module &module) {
  for (Function &function : module) {
    for (Instruction &op : instructions(function)) {
      Type *type = op.getType()->getScalarType();
      if ((!type->isIntegerTy() && !type->isFloatingPointTy()) ||
          kin::isPlainScalar(type) || type->isHalfTy())
        continue;
      return createStringError(
          formatv("'{0}' needs LLVM's '{1}' on {2}, which SPIR-V lacks",
                  function.getName(), op.getOpcodeName(), *type));
    }
  }
  return Error::success();
}

Error kin::legalize(Module &module, TargetMachine &machine, int inlineThreshold,
                    std::string *tables) {
  StripDebugInfo(module);
  StepRunner runner{module, PassBuilder(&machine)};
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
  placeTables(module, tables);
  expandConstantAddresses(module);
  defineEntryPoints(module);
  runner.run(splitGenericPointers);
  runner.run("function(instsimplify,adce,lower-switch)");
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

  if (Error error = verify(module))
    return error;
  return checkTypes(module);
}
