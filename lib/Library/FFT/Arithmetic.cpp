//===- Arithmetic.cpp - Complex arithmetic on scalars or vectors ----------===//

#include "Library/FFT/Arithmetic.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// The widest vector that loads from a table.
static constexpr int64_t kTableAlignment = 64;

Points fft::swapAll(ArrayRef<Point> values) {
  return llvm::map_to_vector(values, [](Point z) { return z.swap(); });
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

static FloatAttr getRounded(Type type, long double x) {
  return FloatAttr::get(getElementTypeOrSelf(type), static_cast<double>(x));
}

Value Arithmetic::constant(long double x) {
  if (x == 0)
    return {};
  TypedAttr value = getRounded(type, x);
  if (auto vector = dyn_cast<VectorType>(type))
    value = DenseElementsAttr::get(vector, Attribute(value));
  return arith::ConstantOp::create(b, value);
}

Value Arithmetic::negate(Value x) {
  return x ? b.createOrFold<arith::NegFOp>(x) : x;
}

Value Arithmetic::add(Value x, Value y) {
  if (!x || !y)
    return x ? x : y;
  if (auto negation = y.getDefiningOp<arith::NegFOp>())
    return sub(x, negation.getOperand());
  return arith::AddFOp::create(b, x, y);
}

Value Arithmetic::sub(Value x, Value y) {
  if (!x || !y)
    return x ? x : negate(y);
  if (auto negation = y.getDefiningOp<arith::NegFOp>())
    return add(x, negation.getOperand());
  return arith::SubFOp::create(b, x, y);
}

/// Fusing here, and not by a flag, gives scalars and vectors the same bits.
Value Arithmetic::mulAdd(Value x, Value y, Value addend) {
  if (!x || !y)
    return addend;
  if (addend && fuses)
    return math::FmaOp::create(b, x, y, addend);
  return add(addend, b.createOrFold<arith::MulFOp>(x, y));
}

//===----------------------------------------------------------------------===//
// Complex numbers
//===----------------------------------------------------------------------===//

Point Arithmetic::constant(Constant c) {
  return {constant(c.real()), constant(c.imag())};
}

Point Arithmetic::materialize(Point z) {
  return {z.re ? z.re : b.zero(type), z.im ? z.im : b.zero(type)};
}

Point Arithmetic::select(Value condition, Point x, Point y) {
  if (APInt known; matchPattern(condition, m_ConstantInt(&known)))
    return known.isZero() ? y : x;
  Point left = materialize(x), right = materialize(y);
  return {x.re || y.re ? b.select(condition, left.re, right.re) : Value(),
          x.im || y.im ? b.select(condition, left.im, right.im) : Value()};
}

Point Arithmetic::add(Point x, Point y) {
  return {add(x.re, y.re), add(x.im, y.im)};
}

Point Arithmetic::sub(Point x, Point y) {
  return {sub(x.re, y.re), sub(x.im, y.im)};
}

Point Arithmetic::mul(Point x, Point y) {
  return {mulAdd(x.re, y.re, negate(mulAdd(x.im, y.im, {}))),
          mulAdd(x.re, y.im, mulAdd(x.im, y.re, {}))};
}

Point Arithmetic::mul(Point z, Constant c) {
  if (c.imag() == 0)
    return scale(z, c.real());
  if (c.real() == 0)
    return scale(timesI(z), c.imag());
  return mul(z, constant(c));
}

Point Arithmetic::scale(Point z, long double factor, Point addend) {
  if (factor == 1)
    return add(addend, z);
  if (factor == -1)
    return sub(addend, z);
  Value k = constant(factor);
  return {mulAdd(z.re, k, addend.re), mulAdd(z.im, k, addend.im)};
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Point Arithmetic::load(Value array, Value index) {
  Value z = memref::LoadOp::create(b, array, index);
  return {complex::ReOp::create(b, z), complex::ImOp::create(b, z)};
}

void Arithmetic::store(Point z, Value array, Value index) {
  z = materialize(z);
  memref::StoreOp::create(
      b, complex::CreateOp::create(b, ComplexType::get(type), z.re, z.im),
      array, index);
}

Value Arithmetic::addTable(ArrayRef<Constant> values) {
  SmallVector<Attribute> parts;
  for (bool isReal : {true, false})
    for (Constant c : values)
      parts.push_back(getRounded(type, isReal ? c.real() : c.imag()));
  auto array =
      MemRefType::get({2, std::ssize(values)}, getElementTypeOrSelf(type));
  auto contents = DenseElementsAttr::get(
      RankedTensorType::get(array.getShape(), array.getElementType()), parts);

  int64_t count = 0;
  for (auto table : module.getOps<memref::GlobalOp>()) {
    if (table.getInitialValueAttr() == contents)
      return memref::GetGlobalOp::create(b, array, table.getSymName());
    ++count;
  }
  std::string name = "fft_table" + std::to_string(count);
  auto outer = OpBuilder::atBlockEnd(module.getBody());
  memref::GlobalOp::create(outer, b.getLoc(), name, b.getStringAttr("private"),
                           array, contents, /*constant=*/true,
                           b.getI64IntegerAttr(kTableAlignment));
  return memref::GetGlobalOp::create(b, array, name);
}
