//===- AttributeMatch.cpp - Which attributes count ------------------------===//

#include "Dispatch/Match.h"

#include "Dispatch/PlainOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::kin;

static bool counts(Attribute callee, NamedAttribute attr) {
  if (isa<arith::FastMathFlagsAttr, arith::IntegerOverflowFlagsAttr,
          LLVM::FastmathFlagsAttr, LLVM::IntegerOverflowFlagsAttr>(
          attr.getValue()))
    return false;
  StringRef name = attr.getName();
  auto op = dyn_cast<OpNameAttr>(callee);
  if (!op)
    return !name.contains('.');
  // LLVM's overflow flags are a plain integer; segments describe the operands.
  if (name == "overflowFlags" || name == "operandSegmentSizes" ||
      name == "resultSegmentSizes")
    return false;
  OperationName opName = op.getOperationName();
  if (!opName.isRegistered())
    return !name.contains('.');
  return llvm::is_contained(llvm::make_first_range(getInitialAttributes(op)),
                            attr.getName());
}

DictionaryAttr AttributeFilter::getSignificant(Attribute callee,
                                               FunctionType type,
                                               DictionaryAttr attrs) {
  if (!attrs || attrs.empty())
    return DictionaryAttr::get(type.getContext());
  DictionaryAttr &kept = cache[{callee, type, attrs}];
  if (kept)
    return kept;
  kept = attrs;
  if (auto op = dyn_cast<OpNameAttr>(callee))
    kept = dropDefaults(op, type, attrs);
  kept = DictionaryAttr::get(
      type.getContext(), llvm::filter_to_vector(kept, [&](NamedAttribute attr) {
        return counts(callee, attr);
      }));
  return kept;
}

/// Numbers are compared by value, since `2` is an i64 whatever the op holds.
static bool isSameValue(Attribute left, Attribute right) {
  if (left == right)
    return true;
  auto getInteger = [](IntegerAttr attr) {
    Type type = attr.getType();
    return APSInt(attr.getValue(),
                  type.isUnsignedInteger() || type.isInteger(1));
  };
  if (isa<IntegerAttr>(left) && isa<IntegerAttr>(right))
    return APSInt::isSameValue(getInteger(cast<IntegerAttr>(left)),
                               getInteger(cast<IntegerAttr>(right)));
  return isa<FloatAttr>(left) && isa<FloatAttr>(right) &&
         APFloat(cast<FloatAttr>(left).getValueAsDouble())
             .bitwiseIsEqual(
                 APFloat(cast<FloatAttr>(right).getValueAsDouble()));
}

static std::string formatValue(Attribute value) {
  std::string text;
  llvm::raw_string_ostream os(text);
  value.print(os, /*elideType=*/true);
  return text;
}

std::string kin::formatAttribute(NamedAttribute attr) {
  return concat(attr.getName().getValue(), " = ", formatValue(attr.getValue()));
}

bool kin::matchAttributes(DictionaryAttr served, DictionaryAttr given,
                          std::string *why) {
  if (served == given)
    return true;
  for (NamedAttribute attr : served) {
    Attribute value = given.get(attr.getName());
    if (value && isSameValue(attr.getValue(), value))
      continue;
    if (why)
      *why = concat("serves ", formatAttribute(attr), ", not ",
                    value ? formatValue(value) : "the default");
    return false;
  }
  for (NamedAttribute attr : given) {
    if (served.contains(attr.getName()))
      continue;
    if (why)
      *why = "does not serve " + formatAttribute(attr);
    return false;
  }
  return true;
}
