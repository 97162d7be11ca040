//===- EntrySignature.h - What an entry takes and returns -------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_ENTRYSIGNATURE_H
#define KIN_EXECUTION_VALUES_ENTRYSIGNATURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::kin {

/// A type that the host can pass or receive: a scalar, a vector, or a memref of
/// either, which also stands for a tensor. Its values are `HostArray`s.
class ValueType {
public:
  /// Fails, with the reason, for any other type.
  static llvm::Expected<ValueType> get(Type type);

  Type getType() const { return type; }
  /// What the memref holds, or else the type itself.
  Type getElementType() const;
  Type getScalarType() const;
  /// Empty unless the element is a vector.
  ArrayRef<int64_t> getVectorShape() const;
  /// The shape of its values, where sizes may be dynamic. An unranked memref
  /// has none.
  std::optional<SmallVector<int64_t>> getShape() const;

  /// Fails if no value of this type has `shape`. `subject` says whose it is.
  llvm::Error checkShape(ArrayRef<int64_t> shape, StringRef subject) const;

private:
  explicit ValueType(Type type) : type(type) {}

  Type type;
};

/// The types and locations of an entry, which outlive its lowering.
class EntrySignature {
public:
  /// Emits an error, and returns nothing, if a type cannot be exchanged.
  static std::optional<EntrySignature> get(func::FuncOp entry);

  /// Has no `ValueType`s, and serves only to report errors.
  explicit EntrySignature(func::FuncOp entry);

  StringRef getName() const { return name; }
  Location getLoc() const { return location; }
  ArrayRef<ValueType> getArguments() const {
    return ArrayRef(types).take_front(type.getNumInputs());
  }
  ArrayRef<ValueType> getResults() const {
    return ArrayRef(types).take_back(type.getNumResults());
  }

  /// Offers `check` the type of each argument and then of each result, and
  /// emits its first error as below.
  LogicalResult checkTypes(function_ref<llvm::Error(Type)> check) const;

  /// Emits "argument 1 of @f has type T, but " and then `problem`.
  LogicalResult emitArgumentError(size_t index, llvm::Error problem) const;
  LogicalResult emitResultError(size_t index, llvm::Error problem) const;

private:
  std::string name;
  Location location;
  FunctionType type;
  std::vector<Location> argumentLocations;
  /// Those of the arguments, and then of the results.
  std::vector<ValueType> types;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_ENTRYSIGNATURE_H
