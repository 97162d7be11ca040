//===- TypeMatch.cpp - Which types an overload accepts --------------------===//
//
// A match takes two steps: each variable is bound to the first type that stands
// opposite it, and then the substituted signature is compared with the call. So
// a variable works inside the types of any dialect:
//
//   signature   (memref<?x!kin.var<T>>, !kin.var<T>)
//   call        (memref<4xf32>,         f64)          binds T = f32
//   result      takes f32 as argument 2, not f64
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Match.h"

#include "Dispatch/Report.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

static Type lookup(const Bindings &bindings, StringAttr variable) {
  for (auto [name, type] : bindings)
    if (name == variable)
      return type;
  return {};
}

std::string kin::formatBindings(const Bindings &bindings) {
  auto format = [](const auto &binding) {
    return concat(binding.first.getValue(), " = ", binding.second);
  };
  return llvm::join(llvm::map_range(bindings, format), ", ");
}

//===----------------------------------------------------------------------===//
// Substitution
//===----------------------------------------------------------------------===//

static bool canHold(ShapedType container, Type element) {
  if (isa<VectorType>(container))
    return VectorType::isValidElementType(element);
  if (isa<BaseMemRefType>(container))
    return BaseMemRefType::isValidElementType(element);
  return !isa<TensorType>(container) || TensorType::isValidElementType(element);
}

namespace {
/// Replaces the bound variables, and leaves the others.
class Substitution : public AttrTypeReplacer {
public:
  explicit Substitution(const Bindings &bindings) {
    addReplacement([&](VarType var) {
      Type bound = lookup(bindings, var.getVariable());
      return std::pair(bound ? bound : Type(var), WalkResult::skip());
    });
    addReplacement([&](RealType real) {
      Type whole = lookup(bindings, real.getVariable());
      return std::pair(whole ? getPart(real, whole) : Type(real),
                       WalkResult::skip());
    });
    addReplacement([this](ShapedType container) -> ReplaceFnResult<Type> {
      Type element = replace(container.getElementType());
      if (canHold(container, element))
        return std::nullopt;
      problem = concat(Type(container), " cannot hold ", element);
      return std::pair(Type(container), WalkResult::skip());
    });
  }
  Substitution(const Substitution &) = delete;

  std::optional<std::string> problem;

private:
  Type getPart(RealType real, Type whole) {
    if (auto complex = dyn_cast<ComplexType>(whole))
      return complex.getElementType();
    if (auto var = dyn_cast<VarType>(whole))
      return RealType::get(real.getContext(), var.getVariable());
    problem = concat(real, " needs a complex type, not ", whole);
    return real;
  }
};
} // namespace

std::optional<std::string> kin::substituteIn(Operation *op,
                                             const Bindings &bindings) {
  Substitution substitution(bindings);
  substitution.recursivelyReplaceElementsIn(op, /*replaceAttrs=*/true,
                                            /*replaceLocs=*/false,
                                            /*replaceTypes=*/true);
  return substitution.problem;
}

//===----------------------------------------------------------------------===//
// Binding
//===----------------------------------------------------------------------===//

static void bindVariables(Type pattern, Type actual, Bindings &bindings);

/// Walks two types, or two attributes, side by side.
template <typename Element>
static void bindParts(Element pattern, Element actual, Bindings &bindings) {
  if (pattern.getTypeID() != actual.getTypeID())
    return;
  std::array<SmallVector<Attribute>, 2> attrs;
  std::array<SmallVector<Type>, 2> types;
  for (int side : {0, 1})
    (side == 0 ? pattern : actual)
        .walkImmediateSubElements(
            [&](Attribute attr) { attrs[side].push_back(attr); },
            [&](Type type) { types[side].push_back(type); });
  for (auto [left, right] : llvm::zip(types[0], types[1]))
    bindVariables(left, right, bindings);
  for (auto [left, right] : llvm::zip(attrs[0], attrs[1]))
    bindParts(left, right, bindings);
}

static void bindVariables(Type pattern, Type actual, Bindings &bindings) {
  auto var = dyn_cast<VarType>(pattern);
  if (!var)
    bindParts(pattern, actual, bindings);
  else if (!lookup(bindings, var.getVariable()))
    bindings.emplace_back(var.getVariable(), actual);
}

//===----------------------------------------------------------------------===//
// Comparison
//===----------------------------------------------------------------------===//

/// Whether everything that `to` fixes has the same value in `from`.
static bool isRefinementOf(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  return llvm::all_of_zip(from, to, [](int64_t known, int64_t wanted) {
    return ShapedType::isDynamic(wanted) || known == wanted;
  });
}

bool kin::canPassAs(Type from, Type to) {
  if (from == to)
    return true;
  if (auto source = dyn_cast<RankedTensorType>(from)) {
    auto target = dyn_cast<RankedTensorType>(to);
    return target && source.clone(target.getShape()) == target &&
           isRefinementOf(source.getShape(), target.getShape());
  }
  auto source = dyn_cast<MemRefType>(from), target = dyn_cast<MemRefType>(to);
  if (!source || !target ||
      source.getElementType() != target.getElementType() ||
      source.getMemorySpace() != target.getMemorySpace() ||
      !isRefinementOf(source.getShape(), target.getShape()))
    return false;
  if (source.getLayout() == target.getLayout())
    return true;

  // The identity's dynamic strides are not free: they follow from the sizes.
  bool isDense = target.getLayout().isIdentity();
  MemRefType wanted =
      isDense ? MemRefType::get(source.getShape(), source.getElementType())
              : target;
  SmallVector<int64_t> strides, wantedStrides;
  int64_t offset = 0, wantedOffset = 0;
  if (failed(source.getStridesAndOffset(strides, offset)) ||
      failed(wanted.getStridesAndOffset(wantedStrides, wantedOffset)))
    return false;
  if (isDense && llvm::any_of(wantedStrides, ShapedType::isDynamic))
    return false;
  return isRefinementOf(strides, wantedStrides) &&
         isRefinementOf(offset, wantedOffset);
}

static std::string formatBound(BoundAttr bound) {
  if (bound.getTypeClass() != TypeClass::Listed)
    return stringifyTypeClass(bound.getTypeClass()).str();
  auto names = llvm::map_range(bound.getTypes(), concat<Type>);
  return "one of [" + llvm::join(names, ", ") + "]";
}

SignaturePattern::SignaturePattern(FunctionType type, ArrayAttr bounds)
    : type(type), bounds(bounds),
      generic(llvm::any_of(type.getInputs(), isGeneric) ||
              llvm::any_of(type.getResults(), isGeneric)) {}

BoundAttr SignaturePattern::getBound(StringAttr variable) const {
  if (bounds)
    for (auto bound : bounds.getAsRange<BoundAttr>())
      if (bound.getVariable() == variable)
        return bound;
  return {};
}

FunctionType SignaturePattern::match(FunctionType call, Bindings &bindings,
                                     std::string *why,
                                     const SignaturePattern *caller) const {
  auto reject = [&](const auto &...parts) {
    if (why)
      *why = concat(parts...);
    return FunctionType();
  };
  if (unsigned count = type.getNumInputs(); count != call.getNumInputs())
    return reject("takes ", count, count == 1 ? " argument" : " arguments",
                  ", not ", call.getNumInputs());
  if (unsigned count = type.getNumResults(); count != call.getNumResults())
    return reject("returns ", count, count == 1 ? " result" : " results",
                  ", not ", call.getNumResults());

  FunctionType concrete = type;
  if (generic) {
    bindVariables(type, call, bindings);
    for (auto [variable, value] : bindings) {
      BoundAttr bound = getBound(variable);
      if (!bound || bound.accepts(value))
        continue;
      auto var = dyn_cast<VarType>(value);
      BoundAttr given =
          var && caller ? caller->getBound(var.getVariable()) : nullptr;
      if (!given || given.getTypeClass() != bound.getTypeClass() ||
          given.getTypeClass() == TypeClass::Listed)
        return reject("needs ", variable.getValue(), " to be ",
                      formatBound(bound), ", not ", value);
    }
    Substitution substitution(bindings);
    concrete = cast<FunctionType>(substitution.replace(type));
    if (substitution.problem)
      return reject("does not apply: ", *substitution.problem);
  }

  for (auto [index, given, taken] :
       llvm::enumerate(call.getInputs(), concrete.getInputs()))
    if (!canPassAs(given, taken))
      return reject("takes ", taken, " as argument ", index + 1, ", not ",
                    given);
  for (auto [index, wanted, returned] :
       llvm::enumerate(call.getResults(), concrete.getResults()))
    if (!canPassAs(returned, wanted))
      return reject("returns ", returned, " as result ", index + 1, ", not ",
                    wanted);
  return concrete;
}

bool SignaturePattern::isSubsetOf(const SignaturePattern &other) const {
  // A variable with a class, or with no bound, stays as a type of its own.
  SmallVector<BoundAttr> lists;
  Bindings sample;
  if (bounds)
    for (auto bound : bounds.getAsRange<BoundAttr>())
      if (bound.getTypeClass() == TypeClass::Listed) {
        lists.push_back(bound);
        sample.emplace_back(bound.getVariable(), bound.getTypes().front());
      }
  auto otherAcceptsSample = [&] {
    if (sample.empty())
      return other.accepts(type, nullptr, this);
    Substitution substitution(sample);
    auto call = cast<FunctionType>(substitution.replace(type));
    return substitution.problem || other.accepts(call, nullptr, this);
  };
  if (!otherAcceptsSample())
    return false;

  // A signature only relates types in pairs, so it is enough to vary one listed
  // variable at a time, instead of trying each combination.
  for (auto [list, binding] : llvm::zip(lists, sample)) {
    for (Type value : list.getTypes().drop_front()) {
      binding.second = value;
      if (!otherAcceptsSample())
        return false;
    }
    binding.second = list.getTypes().front();
  }
  return true;
}
