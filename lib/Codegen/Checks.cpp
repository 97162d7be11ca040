//===- Checks.cpp - Checks that are always made ---------------------------===//

#include "Codegen/Checks.h"

#include "Codegen/TypeSizes.h"
#include "kin-c/Runtime.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

static_assert(static_cast<int>(ErrorCode::Assertion) == KIN_ERROR_ASSERTION &&
                  static_cast<int>(ErrorCode::Barrier) == KIN_ERROR_BARRIER,
              "ErrorCode mirrors kin_code");

void kin::emitCheck(Emitter &b, ErrorCode code, Value holds,
                    const Twine &message, ValueRange values) {
  if (!matchPattern(holds, m_One()))
    CheckOp::create(b, code, holds, message.str(), values);
}

/// Whether `value` is not `number`, as after `x == 0 ? 1 : x` for 0.
static bool avoids(Value value, int64_t number) {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  if (!choice ||
      getConstantIntValue(choice.getTrueValue()).value_or(number) == number)
    return false;
  auto test = choice.getCondition().getDefiningOp<arith::CmpIOp>();
  return (test && test.getPredicate() == Predicate::eq &&
          test.getLhs() == choice.getFalseValue() &&
          isConstantIntValue(test.getRhs(), number)) ||
         avoids(choice.getFalseValue(), number);
}

static Value mayEqual(Emitter &b, Value value, int64_t number) {
  return avoids(value, number) ? b.boolean(false) : b.equal(value, number);
}

static void checkDivisor(Emitter &b, Value divisor) {
  emitCheck(b, ErrorCode::DivisionByZero,
            b.negate(b.any(mayEqual(b, divisor, 0))),
            "integer division by zero");
}

static void checkSignedQuotient(Emitter &b, Value dividend, Value divisor) {
  checkDivisor(b, divisor);
  Type type = dividend.getType();
  unsigned width = getBitWidth(type);
  Value minimum = b.createOrFold<arith::ShLIOp>(b.integer(type, 1),
                                                b.integer(type, width - 1));
  Value overflows =
      b.both(b.equal(dividend, minimum), mayEqual(b, divisor, -1));
  emitCheck(b, ErrorCode::Overflow, b.negate(b.any(overflows)),
            "integer overflow in division of the minimum value by -1");
}

/// Any remainder by -1 is 0, but the instruction traps on the minimum value.
static void guardSignedRemainder(Emitter &b, arith::RemSIOp op) {
  Value divisor = op.getRhs();
  checkDivisor(b, divisor);
  op.getRhsMutable().assign(b.select(mayEqual(b, divisor, -1),
                                     b.integer(divisor.getType(), 1), divisor));
}

static void checkPower(Emitter &b, math::IPowIOp op) {
  Value dividesByZero = b.both(b.equal(op.getLhs(), 0),
                               b.compare(Predicate::slt, op.getRhs(), 0));
  emitCheck(b, ErrorCode::DivisionByZero, b.negate(b.any(dividesByZero)),
            "integer division by zero in a negative power of 0");
}

Value kin::productFits(Emitter &b, int64_t scale, ValueRange factors) {
  Value total = b.integer(b.getI64Type(), scale);
  Value fits = b.boolean(true), isEmpty = b.boolean(false);
  for (Value factor : factors) {
    factor = b.toI64(factor);
    Values product;
    b.createOrFold<arith::MulUIExtendedOp>(product, total, factor);
    total = product[0];
    fits = b.both(b.equal(product[1], 0), fits);
    isEmpty = b.either(b.equal(factor, 0), isEmpty);
  }
  return b.either(isEmpty, fits);
}

void kin::checkAllocation(Emitter &b, MemRefType type,
                          ValueRange dynamicSizes) {
  for (Value size : dynamicSizes)
    emitCheck(b, ErrorCode::Shape, b.compare(Predicate::sge, size, 0),
              "cannot allocate an array with the negative size {0}", size);

  // A byte count that wrapped around would allocate too little, and succeed.
  // The margin of four leaves room for alignment and the sign.
  int64_t bytes = 4 * getElementBytes(type.getElementType()).value_or(1024);
  Values sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), getMixedValues(type.getShape(), dynamicSizes, b));
  emitCheck(b, ErrorCode::OutOfMemory, productFits(b, bytes, sizes),
            "cannot allocate an array whose size in bytes overflows");
}

static void checkStep(Emitter &b, Value begin, Value end, Value step,
                      bool isUnsigned = false) {
  Value advances =
      b.compare(isUnsigned ? Predicate::ne : Predicate::sgt, step, 0);
  Value isEmpty =
      b.compare(isUnsigned ? Predicate::uge : Predicate::sge, begin, end);
  bool canShow = getBitWidth(step.getType()) <= 64;
  emitCheck(b, ErrorCode::Range, b.either(isEmpty, advances),
            Twine("a loop's step must be positive") +
                (canShow ? ", not {0}" : ""),
            canShow ? Values{step} : Values());
}

static void checkUnrankedCopy(Emitter &b, Value source, Value target) {
  Value rank = b.createOrFold<memref::RankOp>(source);
  Value targetRank = b.createOrFold<memref::RankOp>(target);
  emitCheck(b, ErrorCode::Shape, b.equal(rank, targetRank),
            "cannot copy an array of rank {0} to one of rank {1}",
            {rank, targetRank});
  b.forLoop(b.index(0), rank, b.index(1), [&](Value dim) {
    Value from = memref::DimOp::create(b, source, dim);
    Value to = memref::DimOp::create(b, target, dim);
    emitCheck(b, ErrorCode::Shape, b.equal(from, to),
              "cannot copy between different shapes: dimension {2} has size "
              "{0} in the source and {1} in the target",
              {from, to, dim});
  });
}

static void checkCopy(Emitter &b, Value source, Value target) {
  if (!isa<MemRefType>(source.getType()) || !isa<MemRefType>(target.getType()))
    return checkUnrankedCopy(b, source, target);
  Values sourceSizes = b.sizes(source), targetSizes = b.sizes(target);
  for (auto [dim, from, to] : llvm::enumerate(sourceSizes, targetSizes))
    emitCheck(b, ErrorCode::Shape, b.equal(from, to),
              "cannot copy between different shapes: dimension " + Twine(dim) +
                  " has size {0} in the source and {1} in the target",
              {from, to});
}

/// Checks what the result's type claims and the source's does not.
static void checkCast(Emitter &b, memref::CastOp op) {
  auto target = dyn_cast<MemRefType>(op.getType());
  if (!target || !target.isStrided())
    return;
  auto require = [&](Value actual, int64_t claimed, const Twine &what) {
    if (ShapedType::isStatic(claimed))
      emitCheck(b, ErrorCode::Shape, b.equal(actual, claimed),
                "cannot cast an array whose " + what + " is {0} to one with " +
                    Twine(claimed),
                actual);
  };

  Value source = op.getSource();
  if (isa<UnrankedMemRefType>(source.getType())) {
    require(memref::RankOp::create(b, source), target.getRank(), "rank");
    SmallVector<int64_t> unknown(target.getRank(), ShapedType::kDynamic);
    source = memref::CastOp::create(
        b,
        MemRefType::get(unknown, target.getElementType(),
                        StridedLayoutAttr::get(b.getContext(),
                                               ShapedType::kDynamic, unknown),
                        target.getMemorySpace()),
        source);
  }
  for (auto [dim, size] : llvm::enumerate(b.sizes(source)))
    require(size, target.getShape()[dim], "size in dimension " + Twine(dim));

  auto sourceType = cast<MemRefType>(source.getType());
  if (sourceType.getLayout() == target.getLayout() || !sourceType.isStrided())
    return;
  auto [strides, offset] = target.getStridesAndOffset();
  auto [knownStrides, knownOffset] = sourceType.getStridesAndOffset();
  auto actual = memref::ExtractStridedMetadataOp::create(b, source);
  if (knownOffset != offset)
    require(actual.getOffset(), offset, "offset");
  for (auto [dim, stride] : llvm::enumerate(strides)) {
    if (knownStrides[dim] == stride || ShapedType::isDynamic(stride))
      continue;
    // The stride of a dimension that is never stepped along means nothing.
    Value isStepped = b.compare(Predicate::sgt, actual.getSizes()[dim], 1);
    require(b.select(isStepped, actual.getStrides()[dim], b.index(stride)),
            stride, "stride in dimension " + Twine(dim));
  }
}

static void checkLaunch(Emitter &b, LaunchOp op) {
  for (auto [dim, range] : llvm::enumerate(op.getRange()))
    emitCheck(b, ErrorCode::Range, b.compare(Predicate::sge, range, 0),
              "a launch cannot have the negative range {0} in dimension " +
                  Twine(dim),
              range);
  for (auto [dim, local] : llvm::enumerate(op.getLocal())) {
    Value range = op.getRange()[dim];
    emitCheck(b, ErrorCode::Range, b.compare(Predicate::sgt, local, 0),
              "the local size in dimension " + Twine(dim) +
                  " must be positive, not {0}",
              local);
    // The maximum keeps a division by zero from being hoisted over that check.
    Value rest = b.rem(range, b.max(local, b.index(1)));
    emitCheck(b, ErrorCode::Range, b.equal(rest, 0),
              "the range {0} in dimension " + Twine(dim) +
                  " is not a multiple of the local size {1}",
              {range, local});
  }
  if (op.getRange().size() > 1)
    emitCheck(b, ErrorCode::Range, productFits(b, 2, op.getRange()),
              "the number of work items in this launch overflows");
  if (op.getLocal().size() > 1)
    emitCheck(b, ErrorCode::Range, productFits(b, 2, op.getLocal()),
              "the number of work items in a group overflows");
}

static void checkBroadcast(Emitter &b, GroupBroadcastOp op) {
  for (auto [dim, id] : llvm::enumerate(op.getSource())) {
    Value size = RangeOp::create(b, Level::Local, op.getItem(), dim);
    emitCheck(b, ErrorCode::Range, b.compare(Predicate::ult, id, size),
              "cannot broadcast from the local id {0} in dimension " +
                  Twine(dim) + ", where the local size is {1}",
              {id, size});
  }
}

void kin::insertChecks(Operation *op) {
  Emitter b(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(
          [&](auto division) { checkDivisor(b, division.getRhs()); })
      .Case<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp>(
          [&](auto division) {
            checkSignedQuotient(b, division.getLhs(), division.getRhs());
          })
      .Case([&](arith::RemSIOp rem) { guardSignedRemainder(b, rem); })
      .Case([&](math::IPowIOp power) { checkPower(b, power); })
      .Case<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>([&](auto alloc) {
        checkAllocation(b, alloc.getType(), alloc.getDynamicSizes());
      })
      .Case([&](scf::ForOp loop) {
        checkStep(b, loop.getLowerBound(), loop.getUpperBound(), loop.getStep(),
                  loop.getUnsignedCmp());
      })
      .Case([&](scf::ParallelOp loop) {
        for (auto [begin, end, step] : llvm::zip_equal(
                 loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
          checkStep(b, begin, end, step);
      })
      .Case([&](LaunchOp launch) { checkLaunch(b, launch); })
      .Case([&](GroupBroadcastOp broadcast) { checkBroadcast(b, broadcast); })
      .Case([&](memref::CopyOp copy) {
        checkCopy(b, copy.getSource(), copy.getTarget());
      })
      .Case([&](gpu::MemcpyOp copy) {
        checkCopy(b, copy.getSrc(), copy.getDst());
      })
      .Case([&](memref::CastOp cast) { checkCast(b, cast); });
}
