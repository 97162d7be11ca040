//===- VectorPlan.cpp - Whether and how wide to vectorize -----------------===//

#include "Transforms/Vectorize/VectorPlan.h"

#include "Analysis/Cost.h"
#include "Codegen/Emitter.h"
#include "Codegen/HostCode.h"
#include "Codegen/RuntimeSymbols.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

/// Masks stay in one AVX-512 register, and the runtime's runs divide evenly.
static constexpr int64_t kMaxLanes = 64;
/// Each lane has a copy of a private array, and all should stay in the cache.
static constexpr int64_t kMaxPrivateBytes = 2048;
/// The work on lanes that pays for moving one op's operands out of them.
static constexpr int64_t kScalarizedOpCost = 8;
/// The trips that are assumed of a loop whose bounds are unknown.
static constexpr int64_t kAssumedTrips = 8;
/// The instructions that a gather or scatter costs, beside a plain access.
static constexpr int64_t kScatteredAccessCost = 8;

bool kin::isLaneType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType()) &&
           isLaneType(complex.getElementType());
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

//===----------------------------------------------------------------------===//
// Simplifying control flow
//===----------------------------------------------------------------------===//

/// Leaves `scf.if`, `scf.while`, and `scf.for` with the same trips in each
/// lane.
static Uniformity simplifyControlFlow(Block &body,
                                      ArrayRef<Variation> leading) {
  SmallVector<Variation> arguments(leading);
  arguments.resize(body.getNumArguments(), Variation::Uniform);
  body.walk([](scf::IndexSwitchOp op) {
    // A long switch would nest too deeply, and is faster as a scalar jump.
    if (op.getNumCases() <= 16)
      rewriteAsIfs(op);
  });

  Uniformity uniformity(body, arguments);
  SmallVector<scf::ForOp> divergent;
  body.walk([&](scf::ForOp loop) {
    if (uniformity.isDivergent(loop))
      divergent.push_back(loop);
  });
  if (divergent.empty())
    return uniformity;
  llvm::for_each(divergent, rewriteAsWhile);
  return {body, arguments};
}

VectorPlan::VectorPlan(Block &body, ArrayRef<Variation> leading, bool mustGain)
    : body(body), uniformity(simplifyControlFlow(body, leading)),
      groups(body, uniformity), obstacle(findObstacle(mustGain)) {}

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

bool kin::needsScalarization(Operation *op) {
  if (!isa<memref::GenericAtomicRMWOp, scf::ExecuteRegionOp>(op))
    return isa<Atomic, memref::AtomicRMWOp>(op);
  // A failure in it would not wait for the lower lanes.
  return op->getRegion(0).hasOneBlock() &&
         llvm::all_of(op->getRegion(0).front(), [](Operation &inner) {
           return isMemoryEffectFree(&inner) || getAccessedMemRef(&inner);
         });
}

static bool canPrivatize(memref::AllocaOp alloca) {
  MemRefType type = alloca.getType();
  return type.hasStaticShape() && type.getLayout().isIdentity() &&
         !type.getMemorySpace() && isLaneType(type.getElementType()) &&
         getArrayBytes(type).value_or(INT64_MAX) <= kMaxPrivateBytes &&
         llvm::all_of(alloca->getUsers(), [&](Operation *user) {
           return getAccessedMemRef(user) == alloca.getResult() &&
                  !needsScalarization(user->getParentOp());
         });
}

std::string VectorPlan::describeObstacle(Operation *op) const {
  std::string name = ("'" + op->getName().getStringRef() + "'").str();
  auto describeType = [](Type type) {
    return llvm::formatv("lanes cannot hold different values of type {0}", type)
        .str();
  };
  if (auto call = dyn_cast<func::CallOp>(op))
    return ("the call of @" + call.getCallee() + " cannot be inlined").str();

  if (isa<memref::AllocOp>(op))
    return "each lane would need an allocation of its own";
  // Lanes in lockstep would wait for ever for a lock that one of them holds.
  if (needsScalarization(op) && !op->use_empty() &&
      op->getParentOfType<scf::WhileOp>())
    return "a loop may be waiting on this atomic";

  bool isVarying = false;
  for (Value value : llvm::concat<Value>(Values(op->getOperands()),
                                         Values(op->getResults()))) {
    if (uniformity.isUniform(value))
      continue;
    if (!isLaneType(value.getType()))
      return describeType(value.getType());
    isVarying = true;
  }

  if (auto memref = getAccessedMemRef(op)) {
    MemRefType type = memref.getType();
    if (!isVarying)
      return "";
    if (!isLaneType(type.getElementType()))
      return describeType(type.getElementType());
    return type.isStrided() && !type.getMemorySpace()
               ? ""
               : name + " needs a strided array in the default memory space";
  }
  if (auto alloca = dyn_cast<memref::AllocaOp>(op))
    return canPrivatize(alloca)
               ? ""
               : "a private array must be small, of a static shape, and only "
                 "loaded and stored";
  if (isa<scf::IfOp, scf::ForOp, scf::WhileOp, CheckOp, FenceOp>(op) ||
      needsScalarization(op) || op->hasTrait<OpTrait::IsTerminator>())
    return "";
  if (op->getNumRegions() > 0)
    return name + " has no vector form";
  if (!isMemoryEffectFree(op))
    return name + " has effects that must happen one element at a time";

  bool isLanewise =
      isa<complex::CreateOp, complex::ReOp, complex::ImOp>(op) ||
      (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
       op->hasTrait<OpTrait::Vectorizable>());
  return isVarying && !isLanewise ? name + " has no vector form" : "";
}

std::optional<Obstacle> VectorPlan::findObstacle(bool mustGain) const {
  for (BlockArgument argument : body.getArguments())
    if (!uniformity.isUniform(argument) && !isLaneType(argument.getType()))
      return Obstacle{argument.getLoc(),
                      "its elements do not fit vector lanes"};

  // Look for this first, since the ops that prepare the call would be met
  // before it, and mean nothing to the user.
  std::optional<Obstacle> found;
  body.walk([&](func::CallOp call) {
    if (call.getCallee() == kParallelForName)
      found = Obstacle{call.getLoc(), "it holds a parallel op of its own"};
  });
  if (found)
    return found;

  body.walk([&](Operation *op) {
    std::string reason = describeObstacle(op);
    if (reason.empty())
      return WalkResult::advance();
    found = Obstacle{op->getLoc(), reason};
    return WalkResult::interrupt();
  });
  if (found || !mustGain)
    return found;
  found = findScatteredLoop();
  return found ? found : findScalarizedBottleneck();
}

//===----------------------------------------------------------------------===//
// Profit
//===----------------------------------------------------------------------===//

bool VectorPlan::isScattered(Operation *op) const {
  auto memref = getAccessedMemRef(op);
  if (!memref || Uniformity::isPrivate(memref) || groups.lookup(op))
    return false;
  ValueRange indices = getAccessIndices(op);
  return !indices.empty() &&
         (uniformity.get(indices.back()) == Variation::Varying ||
          llvm::any_of(indices.drop_back(), [&](Value index) {
            return !uniformity.isUniform(index);
          }));
}

/// A loop that does little but walk each lane's own row is faster one lane at a
/// time, where its accesses are contiguous.
std::optional<Obstacle> VectorPlan::findScatteredLoop() const {
  std::optional<Obstacle> found;
  body.walk([&](scf::ForOp loop) {
    int64_t overhead = 0;
    for (Operation &op : *loop.getBody())
      overhead += isScattered(&op) ? kScatteredAccessCost : 0;
    if (overhead > estimateCost(*loop.getBody()))
      found = Obstacle{loop.getLoc(), "this loop's accesses are far apart from "
                                      "one element to the next"};
  });
  return found;
}

/// A body that does little but its atomics gains nothing from lanes.
std::optional<Obstacle> VectorPlan::findScalarizedBottleneck() const {
  Operation *serial = nullptr;
  int64_t gain = 0;
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (needsScalarization(op)) {
      serial = op;
      gain -= kScalarizedOpCost;
      return WalkResult::skip();
    }
    if (op->getNumRegions() == 0 && op->getNumResults() > 0 &&
        !uniformity.isUniform(op->getResult(0)))
      gain += estimateCost(op);
    return WalkResult::advance();
  });
  if (gain >= 0)
    return std::nullopt;
  return Obstacle{serial->getLoc(), "it does little besides atomics, which "
                                    "happen one element at a time"};
}

int64_t VectorPlan::estimateVectorCost(Block &block, int64_t width,
                                       int64_t registers) const {
  int64_t total = 0;
  for (Operation &op : block.without_terminator()) {
    int64_t cost = 0;
    if (isScattered(&op) || needsScalarization(&op)) {
      cost = 2 * width;
    } else if (op.getNumRegions() > 0) {
      int64_t trips = isa<LoopLikeOpInterface>(op) ? kAssumedTrips : 1;
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          cost += trips * estimateVectorCost(inner, width, registers);
    } else if (isa<memref::StoreOp>(op) ||
               llvm::any_of(op.getResults(), [&](Value result) {
                 return uniformity.get(result) == Variation::Varying;
               })) {
      cost = registers * estimateCost(&op);
    }
    total = std::min(total + cost, kUnboundedCost);
  }
  return total;
}

int64_t VectorPlan::estimateVectorCost(const HardwareNode &cpu,
                                       int64_t width) const {
  return estimateVectorCost(
      body, width, llvm::divideCeilSigned(width, getLanesPerRegister(cpu)));
}

int64_t VectorPlan::getLanesPerRegister(const HardwareNode &cpu) const {
  int64_t widest = 1;
  auto consider = [&](Value value) {
    if (uniformity.get(value) != Variation::Varying)
      return;
    Type type = value.getType();
    if (auto complex = dyn_cast<ComplexType>(type))
      type = complex.getElementType();
    widest = std::max(widest, getElementBytes(type).value_or(1));
  };
  llvm::for_each(body.getArguments(), consider);
  body.walk([&](Operation *op) {
    llvm::for_each(op->getResults(), consider);
    if (auto store = dyn_cast<memref::StoreOp>(op))
      widest = std::max(
          widest, getElementBytes(store.getValue().getType()).value_or(1));
  });
  return std::max<int64_t>(cpu.getVectorBits() / 8 / widest, 1);
}

int64_t VectorPlan::chooseWidth(const HardwareNode &cpu,
                                std::optional<int64_t> trips) const {
  if (obstacle)
    return 1;
  // The trips of an inner loop depend on each other, so only more lanes can
  // hide their latency, even at the price of spills. Straight-line code needs
  // fewer, since it overlaps with the next vector's.
  int64_t registers = containsOp<LoopLikeOpInterface>(body) ? 4 : 2;
  // The members of an interleave group already fill the registers.
  if (!groups.empty())
    registers = 1;
  int64_t width = std::min(getLanesPerRegister(cpu) * registers, kMaxLanes);
  while (width > 2 && trips && width / 2 >= *trips)
    width /= 2;
  return width;
}

int64_t VectorPlan::chooseGrain(const HardwareNode &cpu, int64_t width) const {
  int64_t lanes = obstacle ? 1 : std::min(width, getLanesPerRegister(cpu));
  // A chunk of less than a vector would cost as much as a whole one.
  return llvm::divideCeilSigned(kin::chooseGrain(body, lanes), width) * width;
}
