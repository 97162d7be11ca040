//===- Inliner.h - Inlines callees into a scalar body -----------*- C++ -*-===//

#ifndef KIN_CODEGEN_INLINER_H
#define KIN_CODEGEN_INLINER_H

#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::kin {

/// Turns the `cf` in `region` into `scf`. Fails if more than one block is left.
LogicalResult raiseToStructured(Region &region);

/// Replaces the op that holds `block` with the ops of that block, and its
/// results with what the block yields.
void replaceParentWith(Block &block);

/// The arrays on the stack that inlining has brought into one body. Calls of a
/// function cannot overlap, so they may share its arrays.
struct InlinedFrames {
  /// The copy of each `memref.alloca` in each scope.
  DenseMap<std::pair<Operation *, Block *>, Value> arrays{};
  int64_t bytes = 0;
};

/// Upstream's inliner works on a whole call graph, and would leave `cf` behind.
/// This one fills a single body, with structured code only.
class Inliner {
public:
  /// A tree of calls can grow exponentially when it is inlined.
  static constexpr int64_t kMaxInlinedOps = 20000;

  Inliner(SymbolTable &symbols, const ModuleHardware &hardware)
      : symbols(symbols), hardware(hardware) {}

  /// Inlines the calls in `body` that stay on `node`, and theirs in turn, short
  /// of recursion, and until about `budget` ops have been added.
  void inlineCalls(Operation *body, const HardwareNode &node,
                   int64_t budget = kMaxInlinedOps);

  /// Inlines the calls in `function` that stay on its hardware and that
  /// `isWanted`, and theirs in turn, to a fixed depth and size.
  void inlineCallsIf(FunctionOpInterface function,
                     function_ref<bool(func::CallOp, func::FuncOp)> isWanted);

  /// Inlines `call`, whatever its size and marks, and returns the calls that
  /// came with it. Fails if the callee has no structured body.
  FailureOr<SmallVector<func::CallOp>> inlineCall(func::CallOp call,
                                                  InlinedFrames &frames);

  /// A function's body as one block, or null if it has no such form.
  Block *getStructuredBody(func::FuncOp function);

  /// The function that `call` names, or null if that is no `func.func`.
  func::FuncOp getCallee(func::CallOp call) const {
    return symbols.lookup<func::FuncOp>(call.getCallee());
  }

  /// The same for the callee of a site, which may be an op.
  func::FuncOp getCallee(Attribute callee) const {
    auto name = dyn_cast<FlatSymbolRefAttr>(callee);
    return name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
  }

  /// Lets `eraseUnusedCallees` erase `function` too.
  void markInlined(func::FuncOp function) { inlined.insert(function); }

  /// Erases the private functions that inlining has left without a use.
  void eraseUnusedCallees();

private:
  SymbolTable &symbols;
  const ModuleHardware &hardware;
  DenseMap<Operation *, Block *> structuredBodies;
  /// Copies of functions whose `cf` was raised to `scf`.
  std::vector<OwningOpRef<func::FuncOp>> raised;
  SetVector<Operation *> inlined;
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_INLINER_H
