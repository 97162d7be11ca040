//===- PrivateArrays.cpp - Where a work item's arrays live ----------------===//
//
// A private array goes to the first of these that fits it:
//
// 1. SSA values, by forwarding stores to loads, if its indices are constant
//    once short loops are unrolled.
// 2. The one segment that uses it, where the vectorizer gives each lane a copy.
// 3. Group memory, with a part for each item, if it is live across a barrier.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/PrivateArrays.h"

#include "Codegen/HostCode.h"
#include "Codegen/TypeSizes.h"
#include "Corrections/Corrections.h"
#include "Transforms/Kernels/Segments.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

#include <map>

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kMaxUnrolledTrips = 64;
/// The ops that unrolling may make of one loop.
static constexpr int64_t kMaxUnrolledOps = 1024;

static SmallVector<memref::AllocaOp> collectArrays(func::FuncOp kernel) {
  SmallVector<memref::AllocaOp> arrays;
  kernel.walk([&](memref::AllocaOp array) { arrays.push_back(array); });
  return arrays;
}

/// Whether `array` is static, and is only loaded from and stored to.
static bool hasOnlyDirectAccesses(memref::AllocaOp array) {
  return array.getType().hasStaticShape() &&
         array.getType().getLayout().isIdentity() &&
         llvm::all_of(array->getUses(), [](OpOperand &use) {
           return isa<memref::LoadOp>(use.getOwner()) ||
                  (isa<memref::StoreOp>(use.getOwner()) &&
                   use.getOperandNumber() == 1);
         });
}

static Values getIndices(Operation *access, memref::AllocaOp array) {
  return access->getOperands().take_back(array.getType().getRank());
}

//===----------------------------------------------------------------------===//
// Promotion to values
//===----------------------------------------------------------------------===//

static bool indexesPrivateArray(scf::ForOp loop) {
  SetVector<Value> derived;
  derived.insert(loop.getInductionVar());
  for (size_t next = 0; next < derived.size(); ++next) {
    for (OpOperand &use : derived[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa_and_present<arith::ArithDialect>(user->getDialect()))
        derived.insert_range(user->getResults());
      unsigned array = isa<memref::StoreOp>(user) ? 1 : 0;
      if (isa<memref::LoadOp, memref::StoreOp>(user) &&
          use.getOperandNumber() > array &&
          user->getOperand(array).getDefiningOp<memref::AllocaOp>())
        return true;
    }
  }
  return false;
}

bool kin::unrollOverPrivateArrays(func::FuncOp kernel) {
  bool changed = false;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<uint64_t> trips = getConstantTrips(loop);
    if (!trips || *trips > kMaxUnrolledTrips ||
        containsOp<Collective, GroupMemoryOp, memref::AllocaOp>(
            loop.getRegion()) ||
        !indexesPrivateArray(loop))
      return;
    uint64_t size = 0;
    loop.getBody()->walk([&](Operation *) { size += *trips; });
    if (size > kMaxUnrolledOps)
      return;

    unroll(loop, *trips);
    changed = true;
  });
  return changed;
}

namespace {
/// The elements of one array whose values are known, by their indices.
using KnownElements = std::map<SmallVector<int64_t>, Value>;
} // namespace

/// `writers` are the stores to `array` and the ops around them.
static void forwardStores(Block &block, memref::AllocaOp array,
                          const DenseSet<Operation *> &writers,
                          KnownElements known) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() > 0) {
      if (writers.contains(&op))
        known.clear();
      // Isolated regions and unstructured ones are left alone.
      if (isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op))
        for (Region &region : op.getRegions())
          for (Block &inner : region)
            forwardStores(inner, array, writers, known);
      continue;
    }
    if (!llvm::is_contained(op.getOperands(), array.getResult()))
      continue;
    auto position =
        getConstantIntValues(getAsOpFoldResult(getIndices(&op, array)));
    if (auto store = dyn_cast<memref::StoreOp>(op)) {
      if (position)
        known[*position] = store.getValue();
      else
        known.clear();
    } else if (position && known.contains(*position)) {
      op.getResult(0).replaceAllUsesWith(known[*position]);
      op.erase();
    }
  }
}

static void splitComplexArray(memref::AllocaOp array, ComplexType type) {
  Emitter b(array);
  SmallVector<int64_t> shape(array.getType().getShape());
  shape.push_back(2);
  Value parts = memref::AllocaOp::create(
      b, MemRefType::get(shape, type.getElementType()));
  for (Operation *access : llvm::make_early_inc_range(array->getUsers())) {
    Emitter at(access);
    Values real = getIndices(access, array), imaginary = real;
    real.push_back(at.index(0));
    imaginary.push_back(at.index(1));
    if (auto store = dyn_cast<memref::StoreOp>(access)) {
      memref::StoreOp::create(at, complex::ReOp::create(at, store.getValue()),
                              parts, real);
      memref::StoreOp::create(at, complex::ImOp::create(at, store.getValue()),
                              parts, imaginary);
    } else {
      Value first = memref::LoadOp::create(at, parts, real);
      access->replaceAllUsesWith(complex::CreateOp::create(
          at, type, first, memref::LoadOp::create(at, parts, imaginary)));
    }
    access->erase();
  }
  array.erase();
}

void kin::promotePrivateArrays(func::FuncOp kernel) {
  for (memref::AllocaOp array : collectArrays(kernel)) {
    if (!hasOnlyDirectAccesses(array))
      continue;
    DenseSet<Operation *> writers;
    for (Operation *user : array->getUsers())
      if (isa<memref::StoreOp>(user))
        while (user && writers.insert(user).second)
          user = user->getParentOp();
    // Simplification erases an array that is then only stored to.
    forwardStores(*array->getBlock(), array, writers, {});
    auto type = dyn_cast<ComplexType>(array.getType().getElementType());
    if (type && isa<FloatType>(type.getElementType()))
      splitComplexArray(array, type);
  }
}

//===----------------------------------------------------------------------===//
// Arrays that outlive a segment
//===----------------------------------------------------------------------===//

/// The segment that holds every use of `array`, if its contents are dead each
/// time that segment ends; otherwise null.
static Operation *findOnlySegment(memref::AllocaOp array,
                                  const Segments &segments) {
  Operation *segment = nullptr;
  SetVector<Value> aliases;
  aliases.insert(array);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (Operation *user : aliases[next].getUsers()) {
      Operation *here = segments.getSegment(user);
      if (!here || (segment && here != segment) ||
          (user->hasTrait<OpTrait::IsTerminator>() &&
           segments.synchronizes(user->getParentOp())))
        return nullptr;
      segment = here;
      Values outputs = segments.getOutermost(user)->getResults();
      for (Value output : outputs)
        if (isa<BaseMemRefType>(output.getType()))
          aliases.insert(output);
    }
  }
  for (Operation *op = segment; op && op->getBlock() != array->getBlock();) {
    op = op->getParentOp();
    if (isa<LoopLikeOpInterface>(op))
      return nullptr;
  }
  return segment;
}

/// The items' copies are interleaved if the array has only direct accesses, so
/// that a uniform index is contiguous across items. Otherwise each item views
/// consecutive bytes.
static LogicalResult moveToGroupMemory(memref::AllocaOp array, Value item,
                                       ArrayRef<size_t> dims) {
  MemRefType type = array.getType();
  std::optional<int64_t> bytes = getElementBytes(type.getElementType());
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !(bytes || hasOnlyDirectAccesses(array)))
    return emitError(array.getLoc(),
                     "a private array that is used on both sides of a barrier "
                     "needs a static shape and no layout, not ")
           << type;
  std::optional<int64_t> arrayBytes = getArrayBytes(type);
  if (bytes && !arrayBytes)
    return emitError(array.getLoc(), "no memory can hold the private array ")
           << type;

  Emitter b(array);
  Values ids, local;
  for (size_t dim : dims) {
    ids.push_back(IdOp::create(b, Level::Local, item, dim));
    local.push_back(RangeOp::create(b, Level::Local, item, dim));
  }
  Value count = b.product(local), number = emitItemNumber(b, ids, local);
  if (hasOnlyDirectAccesses(array)) {
    SmallVector<int64_t> shape(type.getShape());
    shape.push_back(ShapedType::kDynamic);
    for (Operation *access : array->getUsers())
      access->insertOperands(access->getNumOperands(), number);
    array->replaceAllUsesWith(GroupMemoryOp::create(
        b, MemRefType::get(shape, type.getElementType()), count));
  } else {
    auto size = static_cast<int64_t>(
        llvm::alignTo(*arrayBytes, array.getAlignment().value_or(1)));
    Value rows = GroupMemoryOp::create(
        b, MemRefType::get({ShapedType::kDynamic, size}, b.getI8Type()), count);
    Value all = memref::CollapseShapeOp::create(
        b, rows, ArrayRef<ReassociationIndices>{{0, 1}});
    array->replaceAllUsesWith(memref::ViewOp::create(
        b, type, all, b.mul(number, b.index(size)), ValueRange()));
  }
  array.erase();
  return success();
}

LogicalResult kin::sharePrivateArrays(func::FuncOp kernel, ValueRange local) {
  if (!containsOp<Collective>(kernel.getBody()))
    return success();
  // An array that a branch makes lives on after the branch.
  SmallVector<memref::AllocaOp> arrays = collectArrays(kernel);
  for (memref::AllocaOp array : arrays)
    while (isa<scf::IfOp>(array->getParentOp()) && array->getNumOperands() == 0)
      array->moveBefore(array->getParentOp());

  Segments segments(kernel);
  SmallVector<memref::AllocaOp> shared;
  for (memref::AllocaOp array : arrays) {
    if (segments.getOutermost(array) != array || array->use_empty())
      continue;
    if (!findOnlySegment(array, segments)) {
      shared.push_back(array);
      continue;
    }
    Operation *first = segments.getOutermost(*array->user_begin());
    for (Operation *user : array->getUsers())
      if (segments.getOutermost(user)->isBeforeInBlock(first))
        first = segments.getOutermost(user);
    array->moveBefore(first);
  }
  for (memref::AllocaOp array : shared)
    if (failed(moveToGroupMemory(array, kernel.getArgument(0),
                                 getNonUnitDimensions(local))))
      return failure();
  return success();
}
