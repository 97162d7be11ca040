//===- Kernels.cpp - Math functions compiled over arrays ------------------===//

#include "Kernels.h"

#include "kin/Pipelines/Pipelines.h"
#include "kin/Registration/Registration.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;

static const llvm::ExitOnError orExit("kin-math-accuracy: ");

static std::string getSymbol(const Function &function, Variant variant) {
  return llvm::formatv("{0} f{1} {2} {3}", function.name, variant.floatBits,
                       variant.fast ? "fast" : "precise", variant.vectorBits);
}

static std::string writeKernel(const Function &function, Variant variant) {
  std::string text = R"(
    func.func @"$S"(%xs: !llvm.ptr, %ys: !llvm.ptr, %rs: !llvm.ptr, %end: i64)
        attributes {no_inline} {
      %zero = arith.constant 0 : i64
      %step = arith.constant $L : i64
      scf.for %i = %zero to %end step %step : i64 {
        %xp = llvm.getelementptr %xs[%i] : (!llvm.ptr, i64) -> !llvm.ptr, $E
        %yp = llvm.getelementptr %ys[%i] : (!llvm.ptr, i64) -> !llvm.ptr, $E
        %rp = llvm.getelementptr %rs[%i] : (!llvm.ptr, i64) -> !llvm.ptr, $E
        %x = llvm.load %xp {alignment = 4} : !llvm.ptr -> $T
        %y = llvm.load %yp {alignment = 4} : !llvm.ptr -> $T
        $BODY
        // Volatile, so that LLVM leaves a scalar loop scalar.
        llvm.store volatile %r, %rp {alignment = 4} : $T, !llvm.ptr
      }
      return
    })";
  bool vector = variant.vectorBits != 0;
  unsigned lanes = vector ? variant.vectorBits / variant.floatBits : 1;
  const std::pair<StringRef, std::string> replacements[] = {
      {"$BODY", function.body},
      {"$S", getSymbol(function, variant)},
      {"$F", variant.fast ? "fastmath<fast>" : ""},
      {"$T", vector ? "vector<$Lx$E>" : "$E"},
      {"$I", vector ? "vector<$Lxi32>" : "i32"},
      {"$[", vector ? "dense<" : ""},
      {"$]", vector ? ">" : ""},
      {"$L", std::to_string(lanes)},
      {"$E", "f" + std::to_string(variant.floatBits)}};
  for (const auto &[key, value] : replacements)
    for (size_t at; (at = text.find(key)) != std::string::npos;)
      text.replace(at, key.size(), value);
  return text;
}

static OwningOpRef<ModuleOp> lower(MLIRContext &context, StringRef text,
                                   const HardwareNode &cpu) {
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
  LoweringOptions options;
  options.hardware = cpu.getName();
  PassManager passes(&context);
  buildToLLVMPipeline(passes, options);
  if (!module || failed(passes.run(*module)))
    orExit(llvm::createStringError("cannot lower for " + cpu.getName()));
  return module;
}

Kernels::Kernels(const HardwareNode &cpu, ArrayRef<Function> functions,
                 unsigned vectorBits)
    : hardware(cpu.getName()), vectorBits(vectorBits) {
  std::string text;
  for (const Function &function : functions)
    for (unsigned floatBits : {32, 64})
      for (bool fast : {false, true})
        for (unsigned bits : {0U, vectorBits})
          text += writeKernel(function, {floatBits, fast, bits});

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registerKin(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = lower(context, text, cpu);

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::orc::JITTargetMachineBuilder target{llvm::Triple(cpu.getTriple())};
  target.setCPU(cpu.getChip().str());
  std::unique_ptr<llvm::TargetMachine> machine =
      orExit(target.createTargetMachine());
  auto optimize = makeOptimizingTransformer(2, 0, machine.get());
  StringRef sleef = KIN_SLEEF_LIBRARY;
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.sharedLibPaths = sleef;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  engine =
      orExit(ExecutionEngine::create(*module, options, std::move(machine)));
}

void *Kernels::lookup(const Function &function, Variant variant) const {
  return orExit(engine->lookup(getSymbol(function, variant)));
}
