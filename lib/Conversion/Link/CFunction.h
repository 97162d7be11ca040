//===- CFunction.h - A declaration with the C ABI ---------------*- C++ -*-===//

#ifndef KIN_CONVERSION_LINK_CFUNCTION_H
#define KIN_CONVERSION_LINK_CFUNCTION_H

#include "Codegen/ABI/CConvention.h"
#include "Codegen/Emitter.h"
#include "kin/Hardware/HardwareTree.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::kin {

/// Emits an error unless C has the types of `declaration`, on `cpu`.
LogicalResult verifyCSignature(func::FuncOp declaration,
                               const HardwareNode &cpu);

/// The attribute with which C widens an integer of less than 32 bits; empty for
/// any other type. `declared` has the attributes that the user gave, or is
/// null.
DictionaryAttr getCExtension(Type type, DictionaryAttr declared);

/// The `llvm.func` that C's compiler would make of a declaration.
class CFunction {
public:
  /// Creates it with the same name and `kin.link`, and in no block. It takes
  /// arrays as pointers in `addressSpace`.
  CFunction(func::FuncOp declaration, const llvm::Triple &triple,
            unsigned addressSpace = 0);

  LLVM::LLVMFuncOp getOp() const { return function; }

  /// Calls it. The arguments and the result have the declaration's types.
  Values emitCall(Emitter &b, ValueRange arguments);

private:
  FunctionType type;
  Type pointer;
  SmallVector<Passing> parameters;
  Passing result = Passing::Direct;
  LLVM::LLVMFuncOp function;
};

} // namespace mlir::kin

#endif // KIN_CONVERSION_LINK_CFUNCTION_H
