//===- Fission.cpp - Lanes for the terms of a recurrence ------------------===//
//
// A sum of floats must keep its order, but its terms need not:
//
//   for i in range(n):            for each block of 32:
//     s += exp(x[i])        =>      on lanes:  t[i] = exp(x[i])
//                                   in order:  s += t[i]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Analysis/LoopAccesses.h"
#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// A block is short, so that the processor overlaps its serial part with the
/// next block's terms.
static constexpr int64_t kBlockTrips = 32;

Fission::Fission(scf::ForOp loop) : loop(loop) {
  classify(*loop.getBody());
  auto addPassed = [&](ValueRange values) {
    for (Value value : values)
      if (!isDefinedOutside(value, loop) && !isCarried(value) &&
          value != loop.getInductionVar())
        passed.insert(value);
  };
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isSerial(op) || isMixed(op))
      addPassed(isMixed(op) ? Values(op->getOperands()) : getInputs(op));
    return isMixed(op) ? WalkResult::advance() : WalkResult::skip();
  });
}

bool Fission::isCarried(Value value) const {
  Operation *op = value.getDefiningOp();
  return op ? isSerial(op) || isMixed(op)
            : llvm::is_contained(scf::ForOp(loop).getRegionIterArgs(), value);
}

void Fission::classify(Block &block) {
  auto carries = [&](Value value) { return isCarried(value); };
  for (Operation &op : block.without_terminator()) {
    bool reads = false, writes = false;
    op.walk([&](Operation *inner) {
      bool isLoad = isa<memref::LoadOp>(inner);
      // A division may rely on a check, which counts as a write.
      reads |= isLoad || mayTrap(inner);
      writes |=
          !isLoad && inner->getNumRegions() == 0 && !isMemoryEffectFree(inner);
    });
    if (llvm::none_of(getInputs(&op), carries) &&
        !(hasWritten && (reads || writes)) && !(hasRead && writes))
      continue;
    if (isa<scf::IfOp>(op) && !isCarried(op.getOperand(0))) {
      mixed.insert(&op);
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          classify(inner);
      continue;
    }
    serial.insert(&op);
    hasRead |= reads;
    hasWritten |= writes;
  }
  serial.insert(block.getTerminator());
}

void Fission::emitPart(Emitter &b, Block &block, IRMapping &mapping,
                       bool isSerialPart,
                       function_ref<void(size_t, Value)> pass) const {
  for (Operation &op : block.without_terminator()) {
    if (!isMixed(&op)) {
      if (isSerial(&op) != isSerialPart)
        continue;
      b.clone(op, mapping);
      for (Value result : op.getResults())
        if (passed.contains(result))
          pass(llvm::find(passed, result) - passed.begin(),
               mapping.lookup(result));
      continue;
    }
    auto emitSide = [&](Region &region) {
      if (region.empty())
        return Values();
      emitPart(b, region.front(), mapping, isSerialPart, pass);
      return isSerialPart
                 ? lookupAll(mapping, region.front().back().getOperands())
                 : Values();
    };
    Values results = b.ifElse(
        mapping.lookupOrDefault(op.getOperand(0)),
        [&] { return emitSide(op.getRegion(0)); },
        [&] { return emitSide(op.getRegion(1)); });
    mapping.map(op.getResults(), results);
  }
}

void Fission::emitTerms(Emitter &b, Value counter, IRMapping &mapping,
                        function_ref<void(size_t, Value)> pass) const {
  scf::ForOp own = loop;
  mapping.map(own.getInductionVar(), counter);
  emitPart(b, *own.getBody(), mapping, /*isSerialPart=*/false, pass);
}

void Fission::apply(int64_t width) const {
  scf::ForOp own = loop;
  Emitter b(own);
  int64_t size = std::max(width, kBlockTrips);
  Values buffers = llvm::map_to_vector(passed, [&](Value value) -> Value {
    return memref::AllocaOp::create(b, MemRefType::get(size, value.getType()),
                                    b.getI64IntegerAttr(kCacheLineBytes));
  });
  Value trips = countTrips(b, own);
  // Lanes do not pay for a last iteration or two.
  Value rest = b.both(trips, b.index(width - 1));
  rest = b.select(b.less(rest, b.index(width / 4)), rest, b.index(0));
  Value done = b.sub(trips, rest);

  auto emitBlock = [&](Value first, ValueRange totals) {
    Value count = b.min(b.sub(done, first), b.index(size));
    auto getOwn = [&](Value i) { return getCounter(b, own, b.add(first, i)); };
    emitSimd(b, count, width, [&](Value i) {
      IRMapping mapping;
      emitTerms(b, getOwn(i), mapping, [&](size_t number, Value term) {
        memref::StoreOp::create(b, term, buffers[number], i);
      });
    });
    return b.forLoop(
        b.index(0), count, b.index(1), totals,
        [&](Value i, ValueRange carried) {
          IRMapping mapping;
          mapping.map(own.getInductionVar(), getOwn(i));
          mapping.map(own.getRegionIterArgs(), carried);
          for (auto [value, buffer] : llvm::zip_equal(passed, buffers))
            mapping.map(value, memref::LoadOp::create(b, buffer, i));
          emitPart(b, *own.getBody(), mapping, /*isSerialPart=*/true, nullptr);
          return lookupAll(mapping, own.getYieldedValues());
        });
  };
  Values totals =
      b.forLoop(b.index(0), done, b.index(size), own.getInitArgs(), emitBlock);
  settle(totals.front().getDefiningOp(), /*staysScalar=*/false);

  own.getInitArgsMutable().assign(totals);
  keepRemainder(own, done, rest);
}
