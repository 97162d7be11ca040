//===- MapsToLoops.cpp - The pass kin-maps-to-loops -----------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/Callee.h"
#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/Forall.h"
#include "Codegen/HostCode.h"
#include "Conversion/KinToLoops/Launches.h"
#include "Codegen/Maps/Overlap.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::kin {
#define GEN_PASS_DEF_MAPSTOLOOPSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// The elements that one iteration of an ordered reduction combines.
static constexpr int64_t kBlockSize = 2048;

namespace {
/// Emits the loops of one map or reduction.
class LoopEmitter {
public:
  LoopEmitter(DispatchSite site, bool crossesHardware)
      : b(site), site(site), crossesHardware(crossesHardware) {}

  void emitMap(MapOp op);
  Value emitCommutativeReduce(ReduceOp op);
  Value emitOrderedReduce(ReduceOp op);

private:
  void require(Value holds, const Twine &message);
  Values call(ValueRange arguments);
  void parallelNest(ValueRange shape, function_ref<void(ValueRange)> body);
  Value copyIf(Value condition, Value array);
  Value loadBroadcast(Value array, ValueRange position);

  Emitter b;
  DispatchSite site;
  bool crossesHardware;
};
} // namespace

void LoopEmitter::require(Value holds, const Twine &message) {
  if (!matchPattern(holds, m_One()))
    cf::AssertOp::create(b, holds, message.str());
}

Values LoopEmitter::call(ValueRange arguments) {
  Operation *op = buildCallee(b, site, arguments);
  if (auto call = dyn_cast<func::CallOp>(op))
    call.setNoInline(crossesHardware);
  return op->getResults();
}

void LoopEmitter::parallelNest(ValueRange shape,
                               function_ref<void(ValueRange)> body) {
  if (shape.empty())
    return body({});
  Value zero = b.index(0), one = b.index(1);
  scf::ParallelOp::create(
      b, Values(shape.size(), zero), shape, Values(shape.size(), one),
      [&](OpBuilder &, Location, ValueRange position) { body(position); });
}

//===----------------------------------------------------------------------===//
// Maps
//===----------------------------------------------------------------------===//

/// `array`, or a fresh copy of it, in a type that can be either.
Value LoopEmitter::copyIf(Value condition, Value array) {
  auto type = cast<MemRefType>(array.getType());
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  MemRefType either =
      MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
          b.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
  auto copy = [&] {
    Values shape = b.sizes(array), dynamicSizes;
    for (auto [size, extent] : llvm::zip_equal(shape, type.getShape()))
      if (ShapedType::isDynamic(extent))
        dynamicSizes.push_back(size);
    Value fresh = memref::AllocOp::create(b, dense, dynamicSizes);
    b.loopNest(shape, [&](ValueRange position) {
      memref::StoreOp::create(b, memref::LoadOp::create(b, array, position),
                              fresh, position);
    });
    return Values{memref::CastOp::create(b, either, fresh)};
  };
  auto keep = [&] { return Values{memref::CastOp::create(b, either, array)}; };
  return b.ifElse(condition, copy, keep).front();
}

Value LoopEmitter::loadBroadcast(Value array, ValueRange position) {
  Values sizes = b.sizes(array), indices;
  for (auto [size, index] :
       llvm::zip_equal(sizes, position.take_back(sizes.size())))
    indices.push_back(b.select(b.equal(size, 1), b.index(0), index));
  return memref::LoadOp::create(b, array, indices);
}

void LoopEmitter::emitMap(MapOp op) {
  ValueRange outputs = op.getOutputs();
  Values shape = b.sizes(outputs.front());
  for (Value output : outputs.drop_front())
    for (auto [size, expected] : llvm::zip_equal(b.sizes(output), shape))
      require(b.equal(size, expected),
              "outputs never broadcast, but their shapes differ");
  require(b.negate(findOverlap(b, outputs)),
          "the outputs overlap themselves or each other");

  Values inputs = op.getInputs();
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [number, input] : llvm::enumerate(inputs)) {
    if (!isa<MemRefType>(input.getType()))
      continue;
    Values sizes = b.sizes(input);
    for (auto [size, expected] :
         llvm::zip_equal(sizes, ArrayRef(shape).take_back(sizes.size()))) {
      Value matches = b.equal(size, expected);
      require(b.either(matches, b.equal(size, 1)),
              "cannot broadcast input " + Twine(number + 1) +
                  " to the output's shape");
    }
    // An element that is read and written by one iteration needs no copy.
    Value overlaps = b.boolean(false);
    for (Value output : outputs)
      if (output != input)
        overlaps = b.either(mayOverlap(b, input, output), overlaps);
    if (!matchPattern(overlaps, m_Zero())) {
      input = copyIf(overlaps, input);
      copies.emplace_back(overlaps, input);
    }
  }

  parallelNest(shape, [&](ValueRange position) {
    Values elements;
    for (Value input : inputs)
      elements.push_back(isa<MemRefType>(input.getType())
                             ? loadBroadcast(input, position)
                             : input);
    for (auto [result, output] : llvm::zip_equal(call(elements), outputs))
      memref::StoreOp::create(b, result, output, position);
  });
  for (auto [wasCopied, copy] : copies)
    b.ifThen(wasCopied, [&] { memref::DeallocOp::create(b, copy); });
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

Value LoopEmitter::emitCommutativeReduce(ReduceOp op) {
  Values shape = b.sizes(op.getInput());
  Value zero = b.index(0), one = b.index(1);
  auto body = [&](OpBuilder &, Location, ValueRange position, ValueRange) {
    Value element = memref::LoadOp::create(b, op.getInput(), position);
    Block &combiner = scf::ReduceOp::create(b, element).getRegion(0).front();
    b.setInsertionPointToStart(&combiner);
    scf::ReduceReturnOp::create(b, call(combiner.getArguments()).front());
  };
  return scf::ParallelOp::create(b, Values(shape.size(), zero), shape,
                                 Values(shape.size(), one), op.getInit(), body)
      .getResult(0);
}

/// `scf.reduce` may reorder, so blocks are folded apart, and then in order.
Value LoopEmitter::emitOrderedReduce(ReduceOp op) {
  Values shape = b.sizes(op.getInput());
  auto loadFlat = [&](Value flat) -> Value {
    Values position(shape.size(), flat);
    for (size_t dim = shape.size(); dim-- > 1;) {
      position[dim - 1] = b.div(position[dim], shape[dim]);
      position[dim] = b.rem(position[dim], shape[dim]);
    }
    return memref::LoadOp::create(b, op.getInput(), position);
  };
  Value one = b.index(1), blockSize = b.index(kBlockSize);
  auto fold = [&](Value first, Value begin, Value end,
                  function_ref<Value(Value)> load) {
    return b
        .forLoop(begin, end, one, first,
                 [&](Value i, ValueRange total) {
                   return call({total.front(), load(i)});
                 })
        .front();
  };

  Value count = b.product(shape), numBlocks = b.ceilDiv(count, blockSize);
  Value partials = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, op.getType()), numBlocks);
  parallelNest(numBlocks, [&](ValueRange block) {
    Value begin = b.mul(block.front(), blockSize);
    Value first = loadFlat(begin);
    Values seeded = b.ifElse(
        b.equal(begin, 0), [&] { return call({op.getInit(), first}); },
        [&] { return Values{first}; });
    Value next = b.add(begin, one), end = b.min(b.add(begin, blockSize), count);
    memref::StoreOp::create(b, fold(seeded.front(), next, end, loadFlat),
                            partials, block);
  });
  auto loadPartial = [&](Value i) -> Value {
    return memref::LoadOp::create(b, partials, i);
  };
  Values result = b.ifElse(
      b.equal(count, 0), [&] { return Values{op.getInit()}; },
      [&] {
        return Values{
            fold(loadPartial(b.index(0)), one, numBlocks, loadPartial)};
      });
  memref::DeallocOp::create(b, partials);
  return result.front();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static void lowerSite(DispatchSite site, const HardwareNode &around,
                      const HardwareNode &placement) {
  LoopEmitter emitter(site, &placement != &around);
  if (auto reduce = dyn_cast<ReduceOp>(*site))
    reduce.replaceAllUsesWith(isCommutative(reduce) &&
                                      reduce.getInput().getType().getRank() > 0
                                  ? emitter.emitCommutativeReduce(reduce)
                                  : emitter.emitOrderedReduce(reduce));
  else
    emitter.emitMap(cast<MapOp>(*site));
  site.erase();
}

static LogicalResult lowerModule(ModuleOp module,
                                 const ModuleHardware &hardware) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    const HardwareNode &around = hardware.getHardware(function);
    WalkResult result = function->walk([&](Operation *op) -> WalkResult {
      if (auto forall = dyn_cast<scf::ForallOp>(op))
        return expandForall(forall);
      if (!isa<MapOp, ReduceOp>(op))
        return success();
      const HardwareNode &placement = getPlacement(op, hardware);
      if (&placement != &around && placement.has(Capability::OwnMemory))
        return emitError(op->getLoc(), "cannot lower '")
               << op->getName() << "' on " << placement.getName()
               << " to loops on " << around.getName()
               << ", since they do not share memory";
      lowerSite(cast<DispatchSite>(op), around, placement);
      return success();
    });
    if (result.wasInterrupted())
      return failure();
    expandKinComplexOps(function);
  }
  return success();
}

namespace {
struct MapsToLoopsPass : kin::impl::MapsToLoopsPassBase<MapsToLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachModule(getOperation(), [&](auto module, auto &hardware) {
          return failure(failed(lowerModule(module, hardware)) ||
                         failed(lowerLaunchesToLoops(module, hardware, check)));
        })))
      signalPassFailure();
  }
};
} // namespace
