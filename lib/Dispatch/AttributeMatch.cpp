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

/// The numbers in `value`, which is one or a flat list; else none.
static SmallVector<Attribute> getNumbers(Attribute value) {
  if (isa<IntegerAttr, FloatAttr>(value))
    return {value};
  if (auto list = dyn_cast<ArrayAttr>(value);
      list && llvm::all_of(list, llvm::IsaPred<IntegerAttr, FloatAttr>))
    return llvm::to_vector(list);
  if (auto elements = dyn_cast<DenseIntOrFPElementsAttr>(value);
      elements && elements.getType().getRank() == 1)
    return llvm::to_vector(elements.getValues<Attribute>());
  SmallVector<Attribute> numbers;
  Builder b(value.getContext());
  TypeSwitch<Attribute>(value).Case<DenseI32ArrayAttr, DenseI64ArrayAttr>(
      [&](auto array) {
        for (int64_t number : array.asArrayRef())
          numbers.push_back(b.getI64IntegerAttr(number));
      });
  return numbers;
}

/// Numbers are compared by value, since `2` is an i64 whatever the op holds.
static bool isSameValue(Attribute left, Attribute right) {
  if (left == right)
    return true;
  if (!isa<IntegerAttr, FloatAttr>(left) &&
      !isa<IntegerAttr, FloatAttr>(right)) {
    SmallVector<Attribute> numbers = getNumbers(left);
    return !numbers.empty() &&
           llvm::equal(numbers, getNumbers(right), isSameValue);
  }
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

static bool acceptsAny(DictionaryAttr matching, StringAttr name) {
  return matching && isa_and_present<AnyValueAttr>(matching.get(name));
}

bool kin::readsAttributes(Overload overload) {
  DictionaryAttr matching = overload.getMatchingAttr();
  return matching && llvm::any_of(matching, [](NamedAttribute attr) {
           return isa<AnyValueAttr>(attr.getValue());
         });
}

DictionaryAttr kin::bindAnyValues(DictionaryAttr matching,
                                  DictionaryAttr given) {
  if (!matching)
    return matching;
  NamedAttrList bound;
  for (NamedAttribute attr : matching)
    if (!acceptsAny(matching, attr.getName()))
      bound.push_back(attr);
    else if (Attribute value = given ? given.get(attr.getName()) : nullptr)
      bound.append(attr.getName(), value);
  return bound.getDictionary(matching.getContext());
}

/// What the absence of the attribute that `op` reads means to `callee`.
static SmallVector<Attribute> getDefault(AttributeOp op, Attribute callee) {
  auto name = dyn_cast<OpNameAttr>(callee);
  if (!name)
    return {};
  if (name.getOperationName().hasInterface<linalg::LinalgOp>() &&
      (op.getKey() == "strides" || op.getKey() == "dilations"))
    return SmallVector<Attribute>(op.getNumResults(),
                                  Builder(op).getI64IntegerAttr(1));
  for (auto [key, value] : getInitialAttributes(name))
    if (key == op.getKey() && value)
      return getNumbers(value);
  return {};
}

ArrayAttr kin::readAttribute(AttributeOp op, Attribute callee,
                             DictionaryAttr given, std::string *why) {
  auto refuse = [&](const auto &...parts) {
    if (why)
      *why =
          concat("the attribute '", op.getKey(), "' of this call ", parts...);
    return ArrayAttr();
  };
  Attribute value = given.get(op.getKey());
  SmallVector<Attribute> numbers =
      value ? getNumbers(value) : getDefault(op, callee);
  if (numbers.empty())
    return value ? refuse("is ", value, ", but only numbers can be read")
                 : refuse("is absent, and has no default that can be read");
  if (numbers.size() != op.getNumResults())
    return refuse("has ", numbers.size(), " numbers, not ", op.getNumResults());

  for (auto [number, type] : llvm::zip_equal(numbers, op.getResultTypes())) {
    if (auto real = dyn_cast<FloatAttr>(number); real && isa<FloatType>(type)) {
      number = FloatAttr::get(type, real.getValueAsDouble());
      continue;
    }
    auto integer = dyn_cast<IntegerAttr>(number);
    if (!integer || isa<FloatType>(type))
      return refuse("holds ", number, ", which is no ", type);
    unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    APInt bits = integer.getValue();
    bool isFlag = bits.getBitWidth() == 1;
    if (!isFlag && !bits.isSignedIntN(width))
      return refuse("holds ", number, ", which ", type, " cannot");
    number = IntegerAttr::get(type, isFlag ? bits.zext(width)
                                           : bits.sextOrTrunc(width));
  }
  return ArrayAttr::get(op.getContext(), numbers);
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
