//===- Modules.cpp - The targets that read MLIR ---------------------------===//

#include "Mutations.h"
#include "Target.h"

#include "kin/Execution/Compile.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::kin;
using fuzz::require;

/// The empty one stands for all of kin-compile.
static constexpr StringLiteral kPipelines[] = {
    "kin-offload{inherited=true explain=true},kin-resolve{explain=true}",
    "kin-to-loops",
    "kin-to-parallel{hardware=x86_64_v4 explain=true}",
    "kin-to-llvm{hardware=x86_64_v3}",
    "kin-to-llvm{hardware=x86_64_v3 check=true}",
    "kin-to-llvm{hardware=x86_64_v3 interruptible=true debug=true}",
    "kin-to-llvm{offload=dpu}",
    "kin-to-gpu{offload=sm_90 check=true explain=true}",
    "kin-to-llvm{offload=spirv}",
    "kin-to-spirv{offload=spirv check=true}",
    "kin-to-nvvm{offload=sm_80 format=ptx}",
    "kin-to-rocdl{offload=gfx90a}",
    ""};

static const DialectRegistry &getRegistry() {
  static const DialectRegistry registry = [] {
    DialectRegistry all;
    registerAllDialects(all);
    registerAllExtensions(all);
    registerKin(all);
    return all;
  }();
  return registry;
}

static std::string print(Operation *op, OpPrintingFlags flags = {}) {
  std::string text;
  llvm::raw_string_ostream os(text);
  op->print(os, flags.assumeVerified());
  return text;
}

namespace {
/// A context that keeps its errors.
struct Session {
  Session();
  OwningOpRef<ModuleOp> parse(StringRef source);
  /// Requires that `module` can be written in each form, and read back.
  void checkRoundTrips(ModuleOp module);

  MLIRContext context{getRegistry(), MLIRContext::Threading::DISABLED};
  std::string errors;
};

/// Tells a pass that makes invalid IR from one that refuses its input.
struct PassVerifier : PassInstrumentation {
  explicit PassVerifier(Session &session) : session(session) {}
  void runAfterPass(Pass *pass, Operation *op) override {
    bool isValid = succeeded(verify(op));
    require(isValid, pass->getName() + " leaves valid IR\n" + session.errors);
  }

  Session &session;
};

class SyntaxTarget : public fuzz::Target {
public:
  bool run(StringRef input) override;
  std::string mutate(StringRef input, uint32_t seed) const override {
    return fuzz::mutateTokens(input, seed);
  }

protected:
  Session &getSession();

private:
  std::optional<Session> session;
  unsigned numUses = 0;
};

class ProgramTarget : public SyntaxTarget {
public:
  ProgramTarget() { registerKinPasses(); }

  bool run(StringRef input) override;
  std::string mutate(StringRef input, uint32_t seed) const override {
    return fuzz::mutateProgram(input, seed);
  }
  std::string describe(StringRef input) const override;
};
} // namespace

Session::Session() {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
      errors += diagnostic.str() + "\n";
  });
}

OwningOpRef<ModuleOp> Session::parse(StringRef source) {
  errors.clear();
  llvm::SourceMgr sources;
  OwningOpRef<ModuleOp> module = parseModule(
      llvm::MemoryBuffer::getMemBufferCopy(source, "input"), sources, &context);
  require(module || !errors.empty(), "a refusal comes with an error");
  return module;
}

void Session::checkRoundTrips(ModuleOp module) {
  std::string text = print(module), bytecode;
  llvm::raw_string_ostream os(bytecode);
  require(succeeded(writeBytecodeToFile(module, os)), "bytecode is written");
  std::string generic = print(module, OpPrintingFlags().printGenericOpForm());
  for (StringRef form : {text, generic, bytecode}) {
    OwningOpRef<ModuleOp> copy = parse(form);
    require(*copy, "what is written can be read\n" + errors);
    require(print(*copy) == text, "what is written reads back the same");
  }
}

/// A context is slow to make, but never frees a type or an attribute.
Session &SyntaxTarget::getSession() {
  constexpr unsigned kUsesPerSession = 500;
  if (numUses++ % kUsesPerSession == 0)
    session.emplace();
  return *session;
}

bool SyntaxTarget::run(StringRef input) {
  Session &session = getSession();
  OwningOpRef<ModuleOp> module = session.parse(input);
  if (module)
    session.checkRoundTrips(*module);
  return static_cast<bool>(module);
}

/// The input picks it, so that a file is all it takes to repeat a fault.
static StringRef getPipeline(StringRef input) {
  return kPipelines[llvm::xxh3_64bits(input) % std::size(kPipelines)];
}

std::string ProgramTarget::describe(StringRef input) const {
  StringRef pipeline = getPipeline(input);
  if (pipeline.empty())
    return "kin-compile --emit=llvm";
  return ("kin-opt --pass-pipeline='builtin.module(" + pipeline + ")'").str();
}

static LogicalResult lower(ModuleOp module, StringRef pipeline,
                           Session &session) {
  auto prepare = [&](PassManager &pm) {
    pm.enableVerifier(false);
    pm.addInstrumentation(std::make_unique<PassVerifier>(session));
    return success();
  };
  if (pipeline.empty()) {
    CompileOptions options;
    options.format = "llvm";
    options.output = "/dev/null";
    options.prefix = "fuzz";
    options.preparePasses = prepare;
    TimingScope timing;
    return compileModule(module, options, timing);
  }
  PassManager pm(&session.context, ModuleOp::getOperationName());
  require(succeeded(prepare(pm)) && succeeded(parsePassPipeline(pipeline, pm)),
          "the pipeline exists");
  return pm.run(module);
}

bool ProgramTarget::run(StringRef input) {
  if (!getSession().parse(input))
    return false;
  // Only a new context shows a pass that forgot to load a dialect.
  Session session;
  OwningOpRef<ModuleOp> module = session.parse(input);
  StringRef pipeline = getPipeline(input);
  bool isLowered = succeeded(lower(*module, pipeline, session));
  require(isLowered == session.errors.empty(),
          "a pipeline fails just when it emits an error\n" + session.errors);
  if (!isLowered)
    return false;

  bool isRead = static_cast<bool>(session.parse(print(*module)));
  require(isRead, "a pipeline's output can be read\n" + session.errors);
  if (pipeline.starts_with("kin-to-llvm"))
    module->walk([](Operation *op) {
      require(!isa<UnrealizedConversionCastOp>(op) &&
                  op->getName().getDialectNamespace() != "kin",
              "no " + op->getName().getStringRef() + " is left");
    });
  return true;
}

std::unique_ptr<fuzz::Target> fuzz::createSyntaxTarget() {
  return std::make_unique<SyntaxTarget>();
}

std::unique_ptr<fuzz::Target> fuzz::createProgramTarget() {
  return std::make_unique<ProgramTarget>();
}
