//===- InterleaveGroups.cpp - Accesses that walk each lane's row ----------===//

#include "Transforms/Vectorize/InterleaveGroups.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;
using namespace mlir::kin;

/// The fewest numbers in a group. Pairs are no faster than two plain accesses.
static constexpr size_t kMinNumbers = 3;

/// Accesses of one kind that differ only by a constant in their last index.
struct InterleaveGroups::Candidate {
  /// The array, its other indices, and the rest of the last; that may be null.
  SmallVector<Value> row;
  std::map<int64_t, Operation *> ops;
};

/// `index` as a value, which may be null, plus a small constant.
static std::pair<Value, int64_t> splitConstant(Value index) {
  auto sum = index.getDefiningOp<arith::AddIOp>();
  std::optional<int64_t> offset =
      getConstantIntValue(sum ? sum.getRhs() : index);
  if (!offset || !llvm::isInt<32>(*offset))
    return {index, 0};
  return {sum ? sum.getLhs() : nullptr, *offset};
}

/// Whether `index` probably moves by more than 1 from lane to lane.
static bool isStrided(Value index, const Uniformity &uniformity) {
  while (uniformity.get(index) == Variation::Linear) {
    auto sum = index.getDefiningOp<arith::AddIOp>();
    if (!sum)
      return index.getDefiningOp<arith::MulIOp>() != nullptr;
    index = uniformity.isUniform(sum.getLhs()) ? sum.getRhs() : sum.getLhs();
  }
  return !uniformity.isUniform(index) && !uniformity.isNearlyLinear(index);
}

static bool canJoinGroup(Operation *op, const Uniformity &uniformity) {
  MemRefType type = getAccessedMemRef(op).getType();
  Type element = type.getElementType();
  if (type.getRank() == 0 || !type.isLastDimUnitStride() || element.isIndex() ||
      element.isInteger(1))
    return false;
  ValueRange indices = getAccessIndices(op);
  return isStrided(indices.back(), uniformity) ||
         (uniformity.isUniform(indices.back()) &&
          !llvm::all_of(indices,
                        [&](Value i) { return uniformity.isUniform(i); }));
}

InterleaveGroups::InterleaveGroups(Block &body, const Uniformity &uniformity) {
  body.walk([&](Block *block) { visit(*block, uniformity); });
}

/// Loads move up past other loads, and stores move down past only the stores
/// of their own row. Both pass arithmetic and private arrays.
void InterleaveGroups::visit(Block &block, const Uniformity &uniformity) {
  SmallVector<Candidate> open;
  bool areStores = false;
  auto finishAll = [&] {
    for (const Candidate &candidate : std::exchange(open, {}))
      finish(candidate);
  };
  for (Operation &op : block) {
    Value memref = getAccessedMemRef(&op);
    if (memref ? Uniformity::isPrivate(memref) : isMemoryEffectFree(&op))
      continue;
    bool isStore = isa<memref::StoreOp>(op);
    bool joins = memref && canJoinGroup(&op, uniformity);
    if (!memref || isStore != areStores || (isStore && !joins))
      finishAll();
    areStores = isStore;
    if (!joins)
      continue;

    SmallVector<Value> row = {memref};
    llvm::append_range(row, getAccessIndices(&op));
    auto [base, offset] = splitConstant(row.back());
    row.back() = base;
    auto *found =
        llvm::find_if(open, [&](Candidate &other) { return other.row == row; });
    if (isStore && (found == open.end() || found->ops.contains(offset))) {
      finishAll();
      found = open.end();
    }
    if (found == open.end())
      found = &open.emplace_back(row);
    found->ops.try_emplace(offset, &op);
  }
  finishAll();
}

void InterleaveGroups::finish(const Candidate &candidate) {
  size_t numParts =
      isa<ComplexType>(getElementTypeOrSelf(candidate.row.front())) ? 2 : 1;
  SmallVector<Operation *> ops;
  for (auto [offset, op] : candidate.ops) {
    ops.push_back(op);
    if (candidate.ops.contains(offset + 1))
      continue;
    if (ops.size() * numParts >= kMinNumbers) {
      auto isEarlier = std::mem_fn(&Operation::isBeforeInBlock);
      auto *anchor = isa<memref::LoadOp>(op)
                         ? llvm::min_element(ops, isEarlier)
                         : llvm::max_element(ops, isEarlier);
      groups.emplace_back(ops, anchor - ops.begin());
      for (Operation *member : ops)
        owners[member] = &groups.back();
    }
    ops.clear();
  }
}
