//===- Sizes.cpp - Which sizes a call's ops take to be equal --------------===//

#include "Dispatch/Sizes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::kin;

static unsigned getRank(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getRank() : 0;
}

namespace {
struct SizeClasses {
  unsigned number(Value array, unsigned dim) {
    unsigned found =
        numbers.try_emplace({array, dim}, numbers.size()).first->second;
    classes.grow(numbers.size());
    return found;
  }
  void joinAll(Value first, Value second) {
    for (unsigned dim : llvm::seq(std::min(getRank(first), getRank(second))))
      classes.join(number(first, dim), number(second, dim));
  }
  void add(linalg::LinalgOp op);
  void add(tensor::EmptyOp op);

  DenseMap<std::pair<Value, unsigned>, unsigned> numbers;
  llvm::IntEqClasses classes;
};
} // namespace

void SizeClasses::add(linalg::LinalgOp op) {
  DenseMap<AffineExpr, unsigned> loops;
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (isa<AffineDimExpr>(index)) {
        unsigned own = number(operand.get(), dim);
        classes.join(loops.try_emplace(index, own).first->second, own);
      }
  for (auto [result, init] : llvm::zip(op->getResults(), op.getDpsInits()))
    joinAll(result, init);
}

void SizeClasses::add(tensor::EmptyOp op) {
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
    if (auto value = dyn_cast<Value>(size))
      if (auto read = value.getDefiningOp<tensor::DimOp>())
        if (std::optional<int64_t> from = read.getConstantIndex())
          classes.join(number(op, dim), number(read.getSource(), *from));
}

SizeRelations::SizeRelations(Block &body, ValueRange given) {
  SizeClasses sizes;
  for (Operation &op : body)
    TypeSwitch<Operation *>(&op)
        .Case<linalg::LinalgOp, tensor::EmptyOp>(
            [&](auto known) { sizes.add(known); })
        .Case([&](tensor::CastOp cast) {
          sizes.joinAll(cast, cast.getSource());
        });

  auto getClass = [&](Value array, unsigned dim) {
    return sizes.classes.findLeader(sizes.number(array, dim));
  };
  DenseMap<unsigned, ArgumentSize> firsts;
  for (BlockArgument argument : body.getArguments())
    for (unsigned dim : llvm::seq(getRank(argument))) {
      ArgumentSize own = {argument.getArgNumber(), dim};
      if (auto [first, isNew] =
              firsts.try_emplace(getClass(argument, dim), own);
          !isNew)
        equal.emplace_back(first->second, own);
    }
  for (Value result : given) {
    auto &dims = results.emplace_back(getRank(result));
    for (auto [dim, source] : llvm::enumerate(dims))
      if (auto first = firsts.find(getClass(result, dim));
          first != firsts.end())
        source = first->second;
  }
}

std::string kin::formatShapeMismatch(StringRef callee, ArgumentSize size,
                                     StringRef problem) {
  return ("shape mismatch in " + callee + ": operand " +
          Twine(size.argument + 1) + " has size {0} in dimension " +
          Twine(size.dim) + ", " + problem)
      .str();
}
