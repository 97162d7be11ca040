//===- Inliner.h - Inlines callees into a scalar body -----------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_INLINER_H
#define KIN_CONVERSION_KINTOPARALLEL_INLINER_H

#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Upstream's inliner works on a whole call graph, and would leave `cf` behind.
/// This one fills a single body, with structured code only.
class Inliner {
public:
  Inliner(SymbolTable &symbols, const ModuleHardware &hardware)
      : symbols(symbols), hardware(hardware) {}

  /// Inlines the calls in `body` that stay on `node`, and theirs in turn, short
  /// of recursion and within a budget.
  void inlineCalls(Operation *body, const HardwareNode &node);

  /// Erases the private functions that inlining has left without a use.
  void eraseUnusedCallees();

private:
  /// A function's body as one block, or null if it cannot be inlined.
  Block *getStructuredBody(func::FuncOp function);

  SymbolTable &symbols;
  const ModuleHardware &hardware;
  DenseMap<Operation *, Block *> structuredBodies;
  /// Copies of functions whose `cf` was raised to `scf`.
  std::vector<OwningOpRef<func::FuncOp>> raised;
  SetVector<Operation *> inlined;
};

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_INLINER_H
