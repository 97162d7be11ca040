//===- Main.cpp - Runs one group of unit tests ----------------------------===//

#include "Test.h"

#include "kin/Registration/Registration.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

static unsigned numFailures = 0;

void test::expect(bool holds, std::source_location where) {
  if (holds)
    return;
  ++numFailures;
  llvm::errs() << where.file_name() << ":" << where.line() << ": failed\n";
}

void test::expectContains(StringRef text, StringRef part,
                          std::source_location where) {
  expect(text.contains(part), where);
  if (!text.contains(part))
    llvm::errs() << "expected '" << part << "' in:\n" << text << "\n";
}

test::Session::Session() {
  DialectRegistry registry;
  registerKin(registry);
  registry.insert<arith::ArithDialect, math::MathDialect>();
  context.appendDialectRegistry(registry);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    diagnostics += diagnostic.str() + "\n";
    for (Diagnostic &note : diagnostic.getNotes())
      diagnostics += note.str() + "\n";
  });
}

OwningOpRef<ModuleOp> test::Session::parse(StringRef source) {
  auto module = parseSourceString<ModuleOp>(source, &context);
  if (!module)
    llvm::reportFatalUsageError(StringRef(diagnostics));
  return module;
}

LogicalResult test::Session::run(ModuleOp module, std::unique_ptr<Pass> pass) {
  PassManager pm(&context);
  pm.addPass(std::move(pass));
  return pm.run(module);
}

std::string test::print(Operation *op) {
  std::string text;
  llvm::raw_string_ostream(text) << *op;
  return text;
}

int main(int argc, char **argv) {
  auto *group = llvm::StringSwitch<void (*)()>(argc == 2 ? argv[1] : "")
                    .Case("backends", test::testBackends)
                    .Case("hardware", test::testHardware)
                    .Case("providers", test::testProviders)
                    .Case("resolver", test::testResolver)
                    .Default(nullptr);
  if (!group) {
    llvm::errs()
        << "usage: kin-unit-tests backends|hardware|providers|resolver\n";
    return 2;
  }
  group();
  return numFailures == 0 ? 0 : 1;
}
