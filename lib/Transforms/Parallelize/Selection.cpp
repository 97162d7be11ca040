//===- Selection.cpp - Lanes for a minimum or a maximum -------------------===//
//
// The best value so far seldom changes. So lanes run a block of iterations,
// each from that same value. If none would change it, neither would the serial
// loop. Otherwise the block runs in order. NaNs, signed zeros and ties thus
// need no rule, and the best value may bring its index along.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kBlockTrips = 32;

bool kin::isSelection(scf::ForOp loop) {
  if (containsOpIf(*loop.getBody(), [](Operation *op) {
        return isa<LoopLikeOpInterface>(op) ||
               !(isSafeToSpeculate(op) || isa<memref::LoadOp, scf::IfOp>(op));
      }))
    return false;
  // Each variable is only compared, and kept or replaced.
  bool isCompared = false;
  for (auto [variable, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    if (!variable.getType().isIntOrIndexOrFloat() ||
        !isLaneType(variable.getType()))
      return false;
    for (Operation *user : variable.getUsers()) {
      isCompared |= isa<arith::CmpFOp, arith::CmpIOp>(user);
      if (!isa<arith::CmpFOp, arith::CmpIOp, arith::SelectOp, scf::YieldOp>(
              user))
        return false;
    }
    if (!next.getDefiningOp<arith::SelectOp>() &&
        !next.getDefiningOp<scf::IfOp>())
      return false;
  }
  return isCompared;
}

void kin::emitProbe(Emitter &b, scf::ForOp loop, Value counter, ValueRange best,
                    Value flag, IRMapping &mapping) {
  Values next =
      b.cloneBlock(*loop.getBody(), concatValues(counter, best), mapping);
  Value changes = b.boolean(false);
  for (auto [before, after] : llvm::zip_equal(best, next))
    changes = b.either(
        b.compare(Emitter::Predicate::ne, b.toBits(after), b.toBits(before)),
        changes);
  b.ifThen(changes, [&] { memref::StoreOp::create(b, b.boolean(true), flag); });
}

void kin::emitSkips(scf::ForOp loop, int64_t width) {
  Emitter b(loop);
  Value flag = memref::AllocaOp::create(b, MemRefType::get({}, b.getI1Type()));
  Value size = b.index(std::max(width, kBlockTrips));
  Value trips = countTrips(b, loop);
  Value rest = b.rem(trips, size), done = b.sub(trips, rest);

  auto emitBlock = [&](Value first, ValueRange best) {
    memref::StoreOp::create(b, b.boolean(false), flag);
    emitSimd(b, size, width, [&](Value i) {
      IRMapping mapping;
      emitProbe(b, loop, getCounter(b, loop, b.add(first, i)), best, flag,
                mapping);
    });
    return b.ifElse(
        memref::LoadOp::create(b, flag),
        [&] {
          auto copy = cast<scf::ForOp>(b.clone(*loop));
          copy.getInitArgsMutable().assign(best);
          keepRemainder(copy, first, size);
          return Values(copy.getResults());
        },
        [&] { return Values(best); });
  };
  Values best =
      b.forLoop(b.index(0), done, size, loop.getInitArgs(), emitBlock);
  settle(best.front().getDefiningOp(), /*staysScalar=*/false);
  loop.getInitArgsMutable().assign(best);
  keepRemainder(loop, done, rest);
}
