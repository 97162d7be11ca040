//===- VectorPlan.cpp - Whether and how wide to vectorize -----------------===//

#include "Conversion/Vectorize/VectorPlan.h"

#include "Analysis/Cost.h"
#include "Conversion/Common/Emitter.h"
#include "Conversion/Common/HostCode.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// Masks stay in one AVX-512 register, and the runtime's runs divide evenly.
static constexpr int64_t kMostLanes = 64;
/// Each lane has a copy of a private array, and all should stay in the cache.
static constexpr int64_t kMostPrivateBytes = 2048;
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

static void rewriteAsWhile(scf::ForOp loop) {
  Emitter b(loop);
  Values initial = {loop.getLowerBound()};
  llvm::append_range(initial, loop.getInitArgs());
  auto replacement = scf::WhileOp::create(
      b, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &, Location, ValueRange carried) {
        auto below = loop.getUnsignedCmp() ? Emitter::Predicate::ult
                                           : Emitter::Predicate::slt;
        scf::ConditionOp::create(
            b, b.compare(below, carried[0], loop.getUpperBound()), carried);
      },
      nullptr);

  Block &after = *replacement.getAfterBody();
  Operation *yield = loop.getBody()->getTerminator();
  IRRewriter(loop).mergeBlocks(loop.getBody(), &after, after.getArguments());
  b.setInsertionPoint(yield);
  yield->insertOperands(0, b.add(after.getArgument(0), loop.getStep()));
  loop.replaceAllUsesWith(replacement.getResults().drop_front());
  loop.erase();
}

static Values emitCasesFrom(Emitter &b, scf::IndexSwitchOp op, unsigned first) {
  auto emitCase = [&](Block &block) {
    IRMapping mapping;
    return b.cloneBlock(block, {}, mapping);
  };
  if (first == op.getNumCases())
    return emitCase(op.getDefaultBlock());
  return b.ifElse(
      b.equal(op.getArg(), op.getCases()[first]),
      [&] { return emitCase(op.getCaseBlock(first)); },
      [&] { return emitCasesFrom(b, op, first + 1); });
}

/// Leaves `scf.if`, `scf.while`, and `scf.for` with the same trips in each
/// lane.
static Uniformity simplifyControlFlow(Block &body,
                                      ArrayRef<Variation> arguments) {
  body.walk([](scf::IndexSwitchOp op) {
    // A long switch would nest too deeply, and is faster as a scalar jump.
    if (op.getNumCases() > 16)
      return;
    Emitter b(op);
    op.replaceAllUsesWith(emitCasesFrom(b, op, 0));
    op.erase();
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

VectorPlan::VectorPlan(Block &body, ArrayRef<Variation> arguments)
    : body(body), uniformity(simplifyControlFlow(body, arguments)),
      obstacle(findObstacle()) {}

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

/// The memref of a load or a store; null for other ops.
static TypedValue<MemRefType> getAccessedMemRef(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return load.getMemref();
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return store.getMemref();
  return {};
}

static bool canPrivatize(memref::AllocaOp alloca) {
  MemRefType type = alloca.getType();
  return type.hasStaticShape() && type.getLayout().isIdentity() &&
         !type.getMemorySpace() && isLaneType(type.getElementType()) &&
         type.getNumElements() *
                 getElementBytes(type.getElementType()).value_or(1) <=
             kMostPrivateBytes &&
         llvm::all_of(alloca->getUsers(), [&](Operation *user) {
           return getAccessedMemRef(user) == alloca.getResult();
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
    if (!isVarying && isa<memref::LoadOp>(op))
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
  if (isa<scf::IfOp, scf::ForOp, scf::WhileOp, CheckOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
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

std::optional<Obstacle> VectorPlan::findObstacle() const {
  for (BlockArgument argument : body.getArguments())
    if (!uniformity.isUniform(argument) && !isLaneType(argument.getType()))
      return Obstacle{argument.getLoc(),
                      "its elements do not fit vector lanes"};

  std::optional<Obstacle> found;
  body.walk([&](Operation *op) {
    std::string reason = describeObstacle(op);
    if (reason.empty())
      return WalkResult::advance();
    found = Obstacle{op->getLoc(), reason};
    return WalkResult::interrupt();
  });
  return found ? found : findScatteredLoop();
}

//===----------------------------------------------------------------------===//
// Profit
//===----------------------------------------------------------------------===//

/// A loop that does little but walk each lane's own row is faster one lane at a
/// time, where its accesses are contiguous.
std::optional<Obstacle> VectorPlan::findScatteredLoop() const {
  std::optional<Obstacle> found;
  body.walk([&](scf::ForOp loop) {
    int64_t overhead = 0;
    for (Operation &op : *loop.getBody()) {
      auto memref = getAccessedMemRef(&op);
      if (!memref || Uniformity::isPrivate(memref))
        continue;
      ValueRange indices =
          op.getOperands().take_back(memref.getType().getRank());
      bool isContiguous =
          indices.empty() ||
          (uniformity.get(indices.back()) != Variation::Varying &&
           llvm::all_of(indices.drop_back(), [&](Value index) {
             return uniformity.isUniform(index);
           }));
      overhead += isContiguous ? 0 : kScatteredAccessCost;
    }
    if (overhead > estimateCost(*loop.getBody()))
      found = Obstacle{loop.getLoc(), "this loop's accesses are far apart from "
                                      "one element to the next"};
  });
  return found;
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

int64_t VectorPlan::chooseWidth(const HardwareNode &cpu) const {
  // A loop's trips depend on each other, so only other lanes can fill its
  // latency, even at the price of spills. Straight code also overlaps with the
  // next vector's.
  int64_t registers = containsOp<LoopLikeOpInterface>(body) ? 4 : 2;
  return std::min(getLanesPerRegister(cpu) * registers, kMostLanes);
}
