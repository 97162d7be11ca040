//===- Test.h - What the unit tests share -----------------------*- C++ -*-===//

#ifndef KIN_TEST_UNIT_TEST_H
#define KIN_TEST_UNIT_TEST_H

#include "kin/Dialect/Kin.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"

#include <source_location>

namespace mlir::kin::test {

/// Counts a failure, and carries on, unless `holds`.
void expect(bool holds,
            std::source_location where = std::source_location::current());
void expectContains(
    StringRef text, StringRef part,
    std::source_location where = std::source_location::current());

/// A context with Kin, which records its diagnostics.
class Session {
public:
  Session();

  /// Ends the process if `source` is not valid.
  OwningOpRef<ModuleOp> parse(StringRef source);
  LogicalResult run(ModuleOp module, std::unique_ptr<Pass> pass);

  MLIRContext context;
  /// Each diagnostic, and each note, on a line of its own.
  std::string diagnostics;
};

std::string print(Operation *op);

void testBackends();
void testHardware();
void testProviders();
void testResolver();

} // namespace mlir::kin::test

#endif // KIN_TEST_UNIT_TEST_H
