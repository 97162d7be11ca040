//===- Patterns.cpp - Turns the spelling of a pattern into a call ---------===//

#include "Dispatch/Spellings.h"

#include "Dispatch/GraphMatch.h"
#include "Dispatch/Naming.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::kin;

int64_t kin::countOps(func::FuncOp pattern) {
  return llvm::count_if(pattern.front().without_terminator(),
                        [](Operation &op) {
                          return !isa<tensor::CastOp>(op) && !isShareable(&op);
                        });
}

SmallVector<func::FuncOp> kin::findPatterns(Program &program,
                                            const Selector &selector) {
  SetVector<func::FuncOp> found;
  auto consider = [&](func::FuncOp function) {
    if (function && function->hasAttr(KinDialect::kPatternAttrName) &&
        selector.hasCandidates(FlatSymbolRefAttr::get(function)))
      found.insert(function);
  };
  llvm::for_each(program.getModule().getOps<func::FuncOp>(), consider);
  for (Overload overload : program.getOverloads())
    consider(program.lookupFunction(overload.getCalleeAttr()));
  auto patterns = llvm::to_vector(found);
  DenseMap<Operation *, std::pair<int64_t, size_t>> ranks;
  for (auto [position, pattern] : llvm::enumerate(patterns))
    ranks[pattern] = {-countOps(pattern), position};
  llvm::sort(patterns, [&](Operation *left, Operation *right) {
    return ranks.at(left) < ranks.at(right);
  });
  return patterns;
}

/// A use of `value` that would outlive the ops of `spelling`, or null.
static Operation *findOtherUser(Value value, const Spelling &spelling) {
  Operation *last = spelling.ops.back();
  for (Operation *user : value.getUsers()) {
    Operation *ancestor = last->getBlock()->findAncestorOpInBlock(*user);
    if (llvm::is_contained(spelling.ops, ancestor))
      continue;
    if (llvm::is_contained(spelling.results, value)) {
      if (ancestor && ancestor->isBeforeInBlock(last))
        return user;
    } else if (!isa<tensor::CastOp>(user)) {
      return user;
    } else if (Operation *other = findOtherUser(user->getResult(0), spelling)) {
      return other;
    }
  }
  return nullptr;
}

std::optional<Spelling> kin::findSpelling(func::FuncOp pattern, Operation *op,
                                          const SpellingScope &scope,
                                          AttributeFilter &attributes) {
  Operation *end = pattern.front().getTerminator();
  std::optional<GraphMatch> match =
      matchGraph(end->getPrevNode(), op, attributes);
  if (!match)
    return std::nullopt;

  Spelling spelling;
  for (Value argument : pattern.getArguments())
    spelling.arguments.push_back(match->values.at(argument));
  for (Value result : end->getOperands()) {
    while (auto cast = result.getDefiningOp<tensor::CastOp>())
      result = cast.getSource();
    spelling.results.push_back(match->values.lookup(result));
    if (!spelling.results.back())
      return std::nullopt;
  }
  for (Operation *own : match->ops) {
    if (own != op && isShareable(own))
      continue;
    if (own->getBlock() != op->getBlock() || isPlaced(own))
      return std::nullopt;
    spelling.ops.push_back(own);
  }
  llvm::sort(spelling.ops, [](Operation *left, Operation *right) {
    return left->isBeforeInBlock(right);
  });

  spelling.call.callee = FlatSymbolRefAttr::get(pattern);
  spelling.call.type =
      FunctionType::get(op->getContext(), ValueRange(spelling.arguments),
                        pattern.getResultTypes());
  if (!scope.choose(spelling.call).match) {
    scope.explainMiss(op, spelling.call);
    return std::nullopt;
  }
  for (Operation *own : spelling.ops)
    for (Value result : own->getResults()) {
      Operation *user = findOtherUser(result, spelling);
      if (user && scope.explain)
        Report(op->getLoc(), "these ops spell ",
               describeCallee(spelling.call.callee),
               ", but a value among them is used elsewhere")
            .addNote(own->getLoc(), "it is made here")
            .addNote(user->getLoc(), "and used here")
            .emit(DiagnosticSeverity::Remark);
      if (user)
        return std::nullopt;
    }
  return spelling;
}

/// `argument`, or a stand-in if it ends with the ops of `spelling`: a constant
/// in one of their bodies, or a result that is only a destination.
static Value detach(OpBuilder &builder, Value argument,
                    const Spelling &spelling) {
  Operation *source = argument.getDefiningOp();
  if (llvm::none_of(spelling.ops, [&](Operation *op) {
        return source && op->isAncestor(source);
      }))
    return argument;
  if (!llvm::is_contained(spelling.ops, source))
    return builder.clone(*source)->getResult(0);
  auto updates = dyn_cast<DestinationStyleOpInterface>(source);
  return updates
             ? detach(builder,
                      updates.getTiedOpOperand(cast<OpResult>(argument))->get(),
                      spelling)
             : argument;
}

SetVector<Operation *> kin::callPattern(const Spelling &spelling, bool isNext) {
  Operation *last = spelling.ops.back();
  OpBuilder builder(last);
  SmallVector<Value> arguments =
      llvm::map_to_vector(spelling.arguments, [&](Value argument) {
        return detach(builder, argument, spelling);
      });
  auto call = DispatchOp::create(
      builder, last->getLoc(), spelling.call.type.getResults(),
      spelling.call.callee, arguments, nullptr, nullptr, isNext);
  if (llvm::any_of(spelling.ops, [](Operation *op) {
        auto function = op->getParentOfType<FunctionOpInterface>();
        return op->hasAttr(KinDialect::kStaysAttrName) ||
               (function && function->hasAttr(KinDialect::kStaysAttrName));
      }))
    call->setAttr(KinDialect::kStaysAttrName, builder.getUnitAttr());
  for (auto [old, result] :
       llvm::zip_equal(spelling.results, call.getResults())) {
    Value same = result;
    if (same.getType() != old.getType())
      same =
          tensor::CastOp::create(builder, call.getLoc(), old.getType(), same);
    Value(old).replaceUsesWithIf(same, [&](OpOperand &use) {
      Operation *user =
          last->getBlock()->findAncestorOpInBlock(*use.getOwner());
      return !user || last->isBeforeInBlock(user);
    });
  }

  SetVector<Operation *> unused;
  SmallVector<Operation *> pending = {last};
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    auto isGone = [&](Operation *user) {
      return llvm::any_of(
          unused, [&](Operation *gone) { return gone->isAncestor(user); });
    };
    if (!llvm::all_of(op->getUsers(), isGone) || !unused.insert(op))
      continue;
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (Operation *source = operand.getDefiningOp();
            source && !op->isAncestor(source) &&
            (llvm::is_contained(spelling.ops, source) ||
             isa<tensor::CastOp>(source) || isShareable(source)))
          pending.push_back(source);
    });
  }
  return unused;
}
