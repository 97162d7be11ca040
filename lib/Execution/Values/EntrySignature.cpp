//===- EntrySignature.cpp - What an entry takes and returns ---------------===//

#include "Execution/Values/EntrySignature.h"

#include "Execution/Values/HostArray.h"
#include "Support/Errors.h"
#include "kin/Dialect/Kin.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// ValueType
//===----------------------------------------------------------------------===//

llvm::Expected<ValueType> ValueType::get(Type type) {
  type = getBufferType(type);
  ValueType result(type);
  if (getDevice(type))
    return makeError("an entry cannot exchange an array in a device's memory; "
                     "use a plain one, and memref.copy");
  if (isa<TensorType>(type) || !isHostScalar(result.getScalarType()))
    return makeError("an entry can exchange only integers, index, f16, bf16, "
                     "f32, f64, complex floats, and vectors, memrefs and dense "
                     "tensors of those");
  if (auto vector = dyn_cast<VectorType>(result.getElementType());
      vector && vector.isScalable())
    return makeError("an entry cannot exchange scalable vectors");
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return makeError("an entry can exchange only memrefs with strided layouts");
  return result;
}

Type ValueType::getElementType() const {
  auto memref = dyn_cast<BaseMemRefType>(type);
  return memref ? memref.getElementType() : type;
}

Type ValueType::getScalarType() const {
  return getElementTypeOrSelf(getElementType());
}

ArrayRef<int64_t> ValueType::getVectorShape() const {
  auto vector = dyn_cast<VectorType>(getElementType());
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

std::optional<SmallVector<int64_t>> ValueType::getShape() const {
  if (isa<UnrankedMemRefType>(type))
    return std::nullopt;
  SmallVector<int64_t> shape;
  if (auto memref = dyn_cast<MemRefType>(type))
    llvm::append_range(shape, memref.getShape());
  llvm::append_range(shape, getVectorShape());
  return shape;
}

llvm::Error ValueType::checkShape(ArrayRef<int64_t> shape,
                                  StringRef subject) const {
  std::optional<SmallVector<int64_t>> known = getShape();
  ArrayRef<int64_t> wanted = known ? *known : getVectorShape();
  if (known ? shape.size() != wanted.size() : shape.size() < wanted.size())
    return makeError("{0} has rank {1}, not {2}{3}", subject, shape.size(),
                     wanted.size(), known ? "" : " or more");
  for (auto [size, wantedSize] :
       llvm::zip_equal(shape.take_back(wanted.size()), wanted))
    if (ShapedType::isStatic(wantedSize) && size != wantedSize)
      return makeError("{0} has shape {1}", subject, formatShape(shape));
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// EntrySignature
//===----------------------------------------------------------------------===//

EntrySignature::EntrySignature(func::FuncOp entry)
    : name(entry.getName()), location(entry.getLoc()),
      type(entry.getFunctionType()) {
  for (BlockArgument argument : entry.getArguments())
    argumentLocations.push_back(
        isa<UnknownLoc>(argument.getLoc()) ? location : argument.getLoc());
}

std::optional<EntrySignature> EntrySignature::get(func::FuncOp entry) {
  EntrySignature signature(entry);
  auto add = [&](Type type) {
    llvm::Expected<ValueType> value = ValueType::get(type);
    if (value)
      signature.types.push_back(*value);
    return value.takeError();
  };
  if (failed(signature.checkTypes(add)))
    return std::nullopt;
  return signature;
}

LogicalResult
EntrySignature::checkTypes(function_ref<llvm::Error(Type)> check) const {
  for (auto [index, argument] : llvm::enumerate(type.getInputs()))
    if (llvm::Error error = check(argument))
      return emitArgumentError(index, std::move(error));
  for (auto [index, result] : llvm::enumerate(type.getResults()))
    if (llvm::Error error = check(result))
      return emitResultError(index, std::move(error));
  return success();
}

LogicalResult EntrySignature::emitArgumentError(size_t index,
                                                llvm::Error problem) const {
  return emitError(argumentLocations[index])
         << "argument " << index + 1 << " of @" << name << " has type "
         << type.getInput(index) << ", but " << toString(std::move(problem));
}

LogicalResult EntrySignature::emitResultError(size_t index,
                                              llvm::Error problem) const {
  return emitError(location)
         << "result " << index + 1 << " of @" << name << " has type "
         << type.getResult(index) << ", but " << toString(std::move(problem));
}
