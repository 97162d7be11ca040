//===- HostNum.cpp - The steps that the host's routines share -------------===//

#include "Conversion/MathToSleef/HostNum.h"

#include "Conversion/MathToSleef/Sleef.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <cmath>
#include <numbers>

namespace mlir::kin::hostmath {

static HostBuilder &getHostBuilder(Num x) {
  return static_cast<HostBuilder &>(x.getBuilder());
}

bool hasFMA(Num x) { return getHostBuilder(x).sleef.hasFMA(); }

Num mulAdd(Num a, Operand b, Operand c) {
  Num factor = b.like(a);
  Num addend = c.like(a);
  if (!hasFMA(a))
    return a * factor + addend;
  return a.emit<math::FmaOp>(a, factor, addend);
}

Num patchLanes(Num usual, Num isRare, function_ref<Num()> patch) {
  NumBuilder &b = usual.getBuilder();
  // Without the hint, LLVM may run a short patch always, to save the branch.
  Value never = b.boolean(false);
  return branch(
      usual.emit<LLVM::ExpectOp>(b.any(isRare), never),
      [&] { return select(isRare, patch(), usual); }, [&] { return usual; });
}

Num callSleef(StringRef function, ArrayRef<Num> arguments, StringRef accuracy) {
  HostBuilder &builder = getHostBuilder(arguments.front());
  if (accuracy.empty())
    accuracy = builder.isApproximate() ? "u35" : "u10";
  auto values = llvm::to_vector_of<Value>(arguments);
  return {builder, builder.sleef.call(builder, function, accuracy, values)};
}

static Num horner(Num x, ArrayRef<double> coefficients, Num tail) {
  for (double coefficient : llvm::reverse(coefficients))
    tail = mulAdd(tail, x, coefficient);
  return tail;
}

static Num horner(Num x, ArrayRef<double> coefficients) {
  return horner(x, coefficients.drop_back(), x.constant(coefficients.back()));
}

Num evaluate(Num x, ArrayRef<double> coefficients) {
  // Horner's rule rounds best, so it does the terms that matter most. The even
  // and the odd ones of the rest form two chains, which run side by side.
  constexpr size_t kLeading = 2;
  if (coefficients.size() < 8)
    return horner(x, coefficients);
  SmallVector<double> chains[2];
  for (auto [i, coefficient] : enumerate(coefficients.drop_front(kLeading)))
    chains[i % 2].push_back(coefficient);
  Num square = x * x;
  Num even = horner(square, chains[0]);
  Num odd = horner(square, chains[1]);
  return horner(x, coefficients.take_front(kLeading), mulAdd(odd, x, even));
}

Num evaluateInParallel(Num x, ArrayRef<double> coefficients) {
  Nums terms = llvm::map_to_vector<6>(coefficients, [&](double coefficient) {
    return x.constant(coefficient);
  });
  for (Num power = x; terms.size() > 1; power = power * power) {
    Nums pairs;
    for (size_t i = 0; i < terms.size(); i += 2)
      pairs.push_back(i + 1 < terms.size()
                          ? mulAdd(terms[i + 1], power, terms[i])
                          : terms[i]);
    terms = pairs;
  }
  return terms.front();
}

Num lookUp(StringRef name, ArrayRef<uint64_t> table, Num index) {
  HostBuilder &b = getHostBuilder(index);
  Value base = LLVM::AddressOfOp::create(b, b.sleef.getTable(name, table));
  Type type = index.getType(), element = index.getElementType();
  Value address = LLVM::GEPOp::create(b, withElementType(type, base.getType()),
                                      element, base, Value(index));
  if (type == element)
    return index.emit<LLVM::LoadOp>(type, address);
  return index.emit<LLVM::masked_gather>(
      type, address, b.integer(withElementType(type, b.getI1Type()), -1),
      ValueRange(), sizeof(uint64_t));
}

SplitLn2 getSplitLn2(Num like) {
  if (like.isF32())
    return {0x1.62e4p-1, std::numbers::ln2 - 0x1.62e4p-1};
  return {0x1.62e42ffp-1, -0x1.718432a1b0e26p-35};
}

double getRounder(Num like) { return std::ldexp(1.5, like.getFractionBits()); }

Binades::Binades(Num x)
    : shifted(mulAdd(x, std::numbers::log2e, getRounder(x))),
      count(shifted - getRounder(x)) {}

Num Binades::getPower(int offset) const {
  Num biased = toBits(shifted) + (shifted.getExponentBias() + offset);
  return fromBits(biased << shifted.getFractionBits());
}

Num keepTiny(Num x, Num result) {
  return select(abs(x) < (x.isF32() ? 0x1p-13 : 0x1p-27), x, result);
}

} // namespace mlir::kin::hostmath
