//===- GraphMatch.cpp - Finds ops that compute what a model does ----------===//
//
// The search walks back from the model's last op, with a list of goals: pairs
// of values that must match. A commutative op saves the state with its operands
// the other way round, to go on from if this way fails. Two linalg ops match by
// their bodies first. That pairs their operands, whose maps must then agree
// under one order of the loops.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/GraphMatch.h"

#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;

using linalg::LinalgOp;

/// Each commutative op doubles the ways to try.
static constexpr int kMaxAttempts = 4096;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// The operand whose elements `value` stands for in a linalg op's body, or
/// null.
static OpOperand *getOperandOf(Value value) {
  auto element = dyn_cast<BlockArgument>(value);
  auto op =
      element ? dyn_cast_if_present<LinalgOp>(element.getOwner()->getParentOp())
              : nullptr;
  return op ? op.getMatchingOpOperand(element) : nullptr;
}

/// `value` before any cast of its shape, or outside the body that it was handed
/// to as a scalar.
static Value getSource(Value value) {
  if (auto cast = value.getDefiningOp<tensor::CastOp>())
    return getSource(cast.getSource());
  OpOperand *operand = getOperandOf(value);
  return operand && operand->get().getType() == value.getType()
             ? getSource(operand->get())
             : value;
}

/// The one number that `value` is, or holds everywhere; or null.
static Attribute getUniform(Value value) {
  value = getSource(value);
  if (OpOperand *operand = getOperandOf(value))
    return cast<LinalgOp>(operand->getOwner()).isDpsInput(operand)
               ? getUniform(operand->get())
               : nullptr;
  if (Attribute constant; matchPattern(value, m_Constant(&constant))) {
    auto splat = dyn_cast<SplatElementsAttr>(constant);
    return splat ? splat.getSplatValue<Attribute>() : constant;
  }
  auto fill = value.getDefiningOp<LinalgOp>();
  if (!fill || fill->getNumResults() != 1 || fill.getNumReductionLoops() > 0 ||
      !fill.getMatchingIndexingMap(fill.getDpsInitOperand(0)).isPermutation() ||
      !isMemoryEffectFree(fill))
    return nullptr;
  return getUniform(fill.getBlock()->getTerminator()->getOperand(0));
}

bool kin::isShareable(Operation *op) {
  return isa<tensor::DimOp, tensor::EmptyOp>(op) ||
         (op->getNumResults() == 1 && getUniform(op->getResult(0)));
}

/// Whether some arrays have both types.
static bool areCompatible(Type model, Type type) {
  auto left = dyn_cast<RankedTensorType>(model),
       right = dyn_cast<RankedTensorType>(type);
  return left && right ? left.getElementType() == right.getElementType() &&
                             succeeded(verifyCompatibleShape(left, right))
                       : canPassAs(type, model);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// For each loop of the model, that of the op which stands for it.
using LoopOrder = SmallVector<std::optional<unsigned>, 8>;
using IndexPair = std::pair<AffineExpr, AffineExpr>;

/// Whether one order of loops makes each of `pairs` equal, and is `accepted`.
static bool matchIndices(SmallVector<IndexPair> pairs, LoopOrder order,
                         function_ref<bool(const LoopOrder &)> accepted) {
  // Plain loops go first, since they leave no choice.
  llvm::partition(
      pairs, [](IndexPair pair) { return !isa<AffineDimExpr>(pair.first); });
  while (!pairs.empty()) {
    auto [model, index] = pairs.pop_back_val();
    if (model.getKind() != index.getKind())
      return false;
    if (auto loop = dyn_cast<AffineDimExpr>(model)) {
      unsigned own = cast<AffineDimExpr>(index).getPosition();
      std::optional<unsigned> &known = order[loop.getPosition()];
      if (known ? known != own : llvm::is_contained(order, own))
        return false;
      known = own;
    } else if (auto left = dyn_cast<AffineBinaryOpExpr>(model)) {
      auto right = cast<AffineBinaryOpExpr>(index);
      if (left.getKind() == AffineExprKind::Add) {
        SmallVector<IndexPair> swapped = pairs;
        swapped.append(
            {{left.getLHS(), right.getRHS()}, {left.getRHS(), right.getLHS()}});
        if (matchIndices(swapped, order, accepted))
          return true;
      }
      pairs.append(
          {{left.getLHS(), right.getLHS()}, {left.getRHS(), right.getRHS()}});
    } else if (model != index) {
      return false;
    }
  }
  return accepted(order);
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

namespace {
/// Two values that must match. Without any, the end of two linalg bodies.
struct Goal {
  Value model{}, value{};
  LinalgOp modelOp{}, op{};
};

struct State {
  GraphMatch match;
  SmallVector<Goal> goals{};
  /// What the bodies have shown to correspond.
  SmallVector<std::pair<OpOperand *, OpOperand *>> operands{};
  SmallVector<std::pair<linalg::IndexOp, linalg::IndexOp>> indices{};
  /// The unread destinations.
  SmallVector<Goal> destinations{};
};

struct Matcher {
  std::optional<GraphMatch> solve(State state);
  bool matchValues(State &state, Value model, Value value);
  bool matchOps(State &state, Operation *model, Operation *op);
  bool matchRegions(State &state, Operation *model, Operation *op);
  DictionaryAttr getAttributes(Operation *op);

  Block *scope;
  AttributeFilter &attributes;
  /// The other orders of the commutative ops that have been met.
  SmallVector<State, 0> alternatives{};
};
} // namespace

DictionaryAttr Matcher::getAttributes(Operation *op) {
  Call call = getPlainCall(op);
  return attributes.getSignificant(cast<OpNameAttr>(call.callee), call.type,
                                   call.attributes);
}

bool Matcher::matchRegions(State &state, Operation *model, Operation *op) {
  for (auto [left, right] : llvm::zip(model->getRegions(), op->getRegions())) {
    if (!left.hasOneBlock() || !right.hasOneBlock() ||
        !llvm::all_of(right.front(), [](Operation &inner) {
          return isMemoryEffectFree(&inner);
        }))
      return false;
    ValueRange wanted = left.front().getTerminator()->getOperands(),
               given = right.front().getTerminator()->getOperands();
    if (wanted.size() != given.size())
      return false;
    if (!isa<LinalgOp>(model))
      for (auto [own, other] :
           llvm::zip(left.getArguments(), right.getArguments()))
        state.match.values[own] = other;
    for (auto [own, other] : llvm::zip_equal(wanted, given))
      state.goals.push_back({own, other});
  }
  return true;
}

bool Matcher::matchOps(State &state, Operation *model, Operation *op) {
  if (model->getNumResults() != op->getNumResults() ||
      op->hasAttr(KinDialect::kLiteralAttrName))
    return false;
  for (auto [own, other] : llvm::zip(model->getResults(), op->getResults())) {
    if (!areCompatible(own.getType(), other.getType()))
      return false;
    state.match.values[own] = other;
  }
  if (model->getBlock() == scope)
    state.match.ops.insert(op);

  if (auto structured = dyn_cast<LinalgOp>(model)) {
    auto other = dyn_cast<LinalgOp>(op);
    if (!other || structured.getNumLoops() != other.getNumLoops() ||
        structured.getNumDpsInits() != other.getNumDpsInits())
      return false;
    state.goals.push_back({.modelOp = structured, .op = other});
    return matchRegions(state, model, op);
  }
  if (model->getName() != op->getName())
    return false;
  if (auto index = dyn_cast<linalg::IndexOp>(model)) {
    state.indices.emplace_back(index, cast<linalg::IndexOp>(op));
    return true;
  }
  if (isa<tensor::EmptyOp>(model))
    return true;
  // Its operands and attributes spell its sizes, which may be dynamic.
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(model)) {
    auto other = cast<tensor::ExpandShapeOp>(op);
    state.goals.push_back({expand.getSrc(), other.getSrc()});
    return expand.getReassociation() == other.getReassociation() &&
           canPassAs(other.getType(), expand.getType()) &&
           llvm::all_of(expand.getReassociationIndices(), [&](auto &group) {
             return llvm::count_if(group, [&](int64_t dim) {
                      return expand.getType().isDynamicDim(dim);
                    }) <= 1;
           });
  }
  if (model->getNumOperands() != op->getNumOperands() ||
      !matchAttributes(getAttributes(model), getAttributes(op)) ||
      !matchRegions(state, model, op))
    return false;
  if (model->hasTrait<OpTrait::IsCommutative>() &&
      model->getNumOperands() == 2) {
    State &swapped = alternatives.emplace_back(state);
    for (unsigned number : {0, 1})
      swapped.goals.push_back(
          {model->getOperand(number), op->getOperand(1 - number)});
  }
  for (auto [own, other] : llvm::zip(model->getOperands(), op->getOperands()))
    state.goals.push_back({own, other});
  return true;
}

bool Matcher::matchValues(State &state, Value model, Value value) {
  model = getSource(model);
  Value given = value;
  value = getSource(value);
  if (Attribute constant = getUniform(model))
    return constant == getUniform(value) &&
           areCompatible(model.getType(), value.getType());
  if (Value known = state.match.values.lookup(model))
    return getSource(known) == value;

  if (OpOperand *operand = getOperandOf(model)) {
    state.operands.emplace_back(operand, getOperandOf(value));
    return state.operands.back().second != nullptr;
  }
  if (isa<BlockArgument>(model)) {
    // A cast may know more than its source.
    value = canPassAs(value.getType(), model.getType()) ? value : given;
    state.match.values[model] = value;
    return model.getParentBlock() == scope &&
           canPassAs(value.getType(), model.getType());
  }
  auto result = dyn_cast<OpResult>(value);
  return result &&
         result.getResultNumber() == cast<OpResult>(model).getResultNumber() &&
         matchOps(state, model.getDefiningOp(), result.getOwner());
}

/// Once two bodies have matched, compares their loops, and goes on with the
/// operands that they have paired.
static bool finishLinalg(State &state, LinalgOp model, LinalgOp op) {
  SmallVector<IndexPair> pairs;
  auto addMaps = [&](OpOperand *own, OpOperand *other) {
    AffineMap left = model.getMatchingIndexingMap(own),
              right = op.getMatchingIndexingMap(other);
    for (auto [wanted, given] :
         llvm::zip(left.getResults(), right.getResults()))
      pairs.emplace_back(wanted, given);
    return left.getNumResults() == right.getNumResults();
  };
  for (auto [own, other] :
       llvm::zip_equal(model.getDpsInitsMutable(), op.getDpsInitsMutable())) {
    if (!addMaps(&own, &other) ||
        !areCompatible(own.get().getType(), other.get().getType()))
      return false;
    (isOverwritten(own) ? state.destinations : state.goals)
        .push_back({own.get(), other.get()});
  }
  for (auto [own, other] : state.operands) {
    if (own->getOwner() != model)
      continue;
    if (other->getOwner() != op)
      return false;
    bool isSameRole = model.isDpsInit(own)
                          ? model->getNumOperands() - own->getOperandNumber() ==
                                op->getNumOperands() - other->getOperandNumber()
                          : op.isDpsInput(other);
    if (!isSameRole || !addMaps(own, other))
      return false;
    state.goals.push_back({own->get(), other->get()});
  }
  for (auto [own, other] : state.indices)
    if (own->getParentOfType<LinalgOp>() == model)
      pairs.emplace_back(getAffineDimExpr(own.getDim(), op.getContext()),
                         getAffineDimExpr(other.getDim(), op.getContext()));

  auto wanted = model.getIteratorTypesArray(),
       given = op.getIteratorTypesArray();
  return matchIndices(
      pairs, LoopOrder(wanted.size()), [&](const LoopOrder &order) {
        return llvm::all_of_zip(order, wanted, [&](auto loop, auto kind) {
          return loop && given[*loop] == kind;
        });
      });
}

std::optional<GraphMatch> Matcher::solve(State state) {
  while (!state.goals.empty()) {
    Goal goal = state.goals.pop_back_val();
    if (!(goal.model ? matchValues(state, goal.model, goal.value)
                     : finishLinalg(state, goal.modelOp, goal.op)))
      return std::nullopt;
  }
  GraphMatch &match = state.match;
  // An argument cannot be what the match itself computes.
  for (BlockArgument argument : scope->getArguments()) {
    Value value = match.values.lookup(argument);
    if (!value || matchPattern(value, m_Constant()))
      continue;
    value = getSource(value);
    Operation *source = value.getDefiningOp();
    Operation *owner = value.getParentBlock()->getParentOp();
    if (llvm::any_of(match.ops, [&](Operation *op) {
          return op->isAncestor(owner) || (op == source && !isShareable(op));
        }))
      return std::nullopt;
  }
  for (Goal goal : state.destinations)
    if (Value model = getSource(goal.model); isa<BlockArgument>(model))
      match.values.try_emplace(model, goal.value);
  bool isBound = llvm::all_of(scope->getArguments(), [&](Value argument) {
    Value value = match.values.lookup(argument);
    return value && canPassAs(value.getType(), argument.getType());
  });
  return isBound ? std::optional(std::move(match)) : std::nullopt;
}

std::optional<GraphMatch> kin::matchGraph(Operation *model, Operation *op,
                                          AttributeFilter &attributes) {
  while (isa<tensor::CastOp>(model) && model->getOperand(0).getDefiningOp())
    model = model->getOperand(0).getDefiningOp();
  if (model->getName() != op->getName() &&
      !(isa<LinalgOp>(model) && isa<LinalgOp>(op)))
    return std::nullopt;
  Matcher matcher{model->getBlock(), attributes};
  if (State first; matcher.matchOps(first, model, op))
    matcher.alternatives.push_back(std::move(first));
  for (int attempt = 0; attempt < kMaxAttempts && !matcher.alternatives.empty();
       ++attempt)
    if (auto match = matcher.solve(matcher.alternatives.pop_back_val()))
      return match;
  return std::nullopt;
}
