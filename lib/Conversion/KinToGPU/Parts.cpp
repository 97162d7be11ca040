//===- Parts.cpp - Values as several plain numbers ------------------------===//

#include "Conversion/KinToGPU/Parts.h"

#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

/// The element type and count of a complex number or a vector; else null.
static std::pair<Type, int64_t> getElements(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type);
      complex && isa<FloatType>(complex.getElementType()))
    return {complex.getElementType(), 2};
  if (auto vector = dyn_cast<VectorType>(type); vector && !vector.isScalable())
    return {vector.getElementType(), vector.getNumElements()};
  return {};
}

bool Parts::isWhole(Type type) const {
  if (!isa<IntegerType, IndexType, BFloat16Type, Float16Type, Float32Type,
           Float64Type>(type))
    return false;
  unsigned bits = getBitWidth(type);
  return llvm::isPowerOf2_32(bits) && bits >= minBits && bits <= maxBits;
}

std::pair<IntegerType, unsigned> Parts::getPieces(Type number) const {
  unsigned bits = getBitWidth(number);
  unsigned width = std::clamp(llvm::bit_ceil(bits), minBits, maxBits);
  return {IntegerType::get(number.getContext(), width),
          llvm::divideCeil(bits, width)};
}

SmallVector<Type> Parts::getTypes(Type type) const {
  if (isWhole(type))
    return {type};
  SmallVector<Type> types;
  if (auto [element, count] = getElements(type); element) {
    while (count-- > 0)
      types.append(getTypes(element));
  } else if (type.isSignlessIntOrIndexOrFloat()) {
    auto [piece, pieces] = getPieces(type);
    types.assign(pieces, piece);
  }
  return types;
}

Values Parts::split(Emitter &b, Value value) const {
  Type type = value.getType();
  if (isWhole(type))
    return {value};
  Values parts;
  if (isa<ComplexType>(type)) {
    parts = split(b, b.createOrFold<complex::ReOp>(value));
    parts.append(split(b, b.createOrFold<complex::ImOp>(value)));
  } else if (isa<VectorType>(type)) {
    for (Value element : vector::ToElementsOp::create(b, value).getElements())
      parts.append(split(b, element));
  } else {
    auto [piece, count] = getPieces(type);
    Type wide = b.getIntegerType(piece.getWidth() * count);
    Value bits = b.castBits(value, wide);
    for (unsigned i : llvm::seq(count)) {
      Value shift = b.integer(wide, i * piece.getWidth());
      parts.push_back(
          b.castInteger(b.createOrFold<arith::ShRUIOp>(bits, shift), piece));
    }
  }
  return parts;
}

Value Parts::join(Emitter &b, Type type, ValueRange &parts) const {
  auto take = [&] { return std::exchange(parts, parts.drop_front()).front(); };
  if (isWhole(type))
    return take();
  if (auto [element, count] = getElements(type); element) {
    Values elements;
    while (count-- > 0)
      elements.push_back(join(b, element, parts));
    if (isa<ComplexType>(type))
      return complex::CreateOp::create(b, type, elements[0], elements[1]);
    return vector::FromElementsOp::create(b, type, elements);
  }
  auto [piece, count] = getPieces(type);
  if (count == 1)
    return b.castBits(take(), type);
  Type wide = b.getIntegerType(piece.getWidth() * count);
  Value bits = b.integer(wide, 0);
  for (unsigned i : llvm::seq(count)) {
    Value part = arith::ExtUIOp::create(b, wide, take());
    Value shift = b.integer(wide, i * piece.getWidth());
    bits = b.either(b.createOrFold<arith::ShLIOp>(part, shift), bits);
  }
  return b.castBits(bits, type);
}
