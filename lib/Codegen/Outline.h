//===- Outline.h - Moves code into functions --------------------*- C++ -*-===//

#ifndef KIN_CODEGEN_OUTLINE_H
#define KIN_CODEGEN_OUTLINE_H

#include "Codegen/RuntimeSymbols.h"

namespace mlir::kin {

class HardwareNode;

/// The name of the function that `op` is in.
StringRef getFunctionName(Operation *op);

/// Makes the private functions that a pass needs in one module.
class FunctionTable {
public:
  explicit FunctionTable(RuntimeSymbols &symbols) : symbols(symbols) {}

  /// A function on `node` with the one block of `body`, which ends in a
  /// `func.return`. What that captures is appended to `arguments`, but for
  /// constants. Equal code that cannot fail gets the same function, so the
  /// layers of a model share theirs.
  func::FuncOp intern(Region &body, const Twine &name, const HardwareNode &node,
                      Values &arguments);

  /// Replaces the adjacent `ops` with a call of a function on `node`.
  func::CallOp moveOnto(ArrayRef<Operation *> ops, const HardwareNode &node,
                        const Twine &name);
  /// The same for an op whose `kin.hardware` says `node`. The function has that
  /// hardware instead.
  void movePlaced(Operation *op, const HardwareNode &node);

private:
  RuntimeSymbols &symbols;
  /// By name, since a function may be erased.
  DenseMap<std::tuple<const HardwareNode *, Type, size_t>,
           SmallVector<StringAttr>>
      made;
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_OUTLINE_H
