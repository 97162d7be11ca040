//===- Generator.cpp - What the code for all steps shares -----------------===//

#include "Transforms/Steps/Generator.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Corrections/Corrections.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kMaxInlined = 16;
/// A larger scratch array comes from the arena.
static constexpr int64_t kMaxStackBytes = 16 << 10;

void Generator::setFunction(FunctionOpInterface function,
                            const HardwareNode &functionNode,
                            const HardwareNode &functionCPU) {
  caller = function.getName();
  numOutlined = 0;
  node = &functionNode;
  cpu = &functionCPU;
}

int64_t Generator::getLanes(Type type) const {
  return std::max<int64_t>(cpu->getVectorBits() / 8 / *getElementBytes(type),
                           1);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

/// Whether LLVM should get to unroll `loop`: it sums a few terms in registers.
static bool gainsByUnrolling(scf::ForOp loop) {
  constexpr uint64_t kMaxTrips = 8;
  return loop.getNumResults() > 0 &&
         getConstantTrips(loop).value_or(UINT64_MAX) <= kMaxTrips;
}

/// Erases what was emitted in vain, and settles the loops.
static void tidy(Operation *scope) {
  eraseDeadOps(scope);
  scope->walk([](scf::ForOp loop) {
    loop->setAttr(KinDialect::kSettledAttrName,
                  UnitAttr::get(loop.getContext()));
    if (!gainsByUnrolling(loop))
      keepRolled(loop);
  });
}

func::CallOp Generator::outline(Emitter &b, StringRef role,
                                function_ref<void()> build) {
  auto scope = scf::ExecuteRegionOp::create(b, TypeRange());
  addBlock(b, scope.getRegion(), {});
  b.setInsertionPoint(func::ReturnOp::create(b));
  build();
  tidy(scope);
  Values arguments;
  func::FuncOp function = functions.intern(
      scope.getRegion(), caller + "." + role, *node, arguments);
  function->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());

  b.setInsertionPointAfter(scope);
  scope.erase();
  auto call = func::CallOp::create(b, function, arguments);
  // A small step is inline, unless the program has many to compile.
  call.setNoInline(containsOp<scf::ParallelOp>(function.getBody()) ||
                   numOutlined++ >= kMaxInlined);
  return call;
}

void Generator::outlineLeaf(Emitter &b, StringRef role,
                            function_ref<void()> build) {
  func::CallOp call = outline(b, role, build);
  call.setNoInline(true);
  symbols.getTable()
      .lookup(call.getCallee())
      ->setAttr(KinDialect::kSettledAttrName, b.getUnitAttr());
}

//===----------------------------------------------------------------------===//
// Threads and lanes
//===----------------------------------------------------------------------===//

Piece Piece::get(Emitter &b, Value number, Value size, Value total) {
  std::optional<int64_t> each = getConstantIntValue(size),
                         all = getConstantIntValue(total);
  if (size == total || (each && all && *all <= *each))
    return {b.index(0), total};
  Value begin = b.mul(number, size);
  if (each && all && *all % *each == 0)
    return {begin, size};
  return {begin, each == 1 ? size : b.min(b.sub(total, begin), size)};
}

void Generator::emitTasks(Emitter &b, Value count, Value cost,
                          function_ref<void(Value, Value)> body) const {
  Value zero = b.index(0), one = b.index(1);
  if (handOffCost == kSerial)
    return body(zero, count);
  Value grain = b.ceilDiv(b.index(handOffCost), b.max(cost, one));
  // The last block also takes what would not be worth a thread.
  Value blocks = b.max(b.div(count, grain), one);
  if (isOneInteger(blocks))
    return body(zero, count);
  auto loop = scf::ParallelOp::create(b, zero, blocks, one);
  loop->setAttr(cpu::CPUDialect::kLanesAttrName, b.getI64IntegerAttr(1));
  loop->setAttr(cpu::CPUDialect::kBlocksAttrName, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Value block = loop.getInductionVars().front(), next = b.add(block, one);
  body(b.mul(block, grain),
       b.select(b.equal(next, blocks), count, b.mul(next, grain)));
}

Value Generator::emitThreadCount(Emitter &b, Value cost) {
  if (handOffCost == kSerial)
    return b.index(1);
  return b
      .ifElse(
          b.less(cost, b.index(2 * handOffCost)),
          [&] { return Values{b.index(1)}; },
          [&] {
            Value count =
                symbols.call(b, "kin_get_num_threads", b.getI32Type(), {})[0];
            return Values{b.castInteger(count, b.getIndexType())};
          })
      .front();
}

void kin::emitLanes(Emitter &b, Value count, function_ref<void(Value)> body,
                    std::optional<int64_t> width) {
  if (isOneInteger(count))
    return body(b.index(0));
  emitSimd(b, count, width, body);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

void Generator::withScratch(Emitter &b, Type element, ValueRange sizes,
                            function_ref<void(Value)> body) {
  auto [shape, dynamicSizes] = decomposeMixedValues(getAsOpFoldResult(sizes));
  auto type = MemRefType::get(shape, element);
  if (dynamicSizes.empty() && getArrayBytes(type) <= kMaxStackBytes)
    return body(memref::AllocaOp::create(b, type,
                                         b.getI64IntegerAttr(kCacheLineBytes)));
  Value array = allocateTemporary(b, element, sizes);
  body(array);
  memref::DeallocOp::create(b, array);
}

void Generator::withRoom(Emitter &b, Type element, Value count,
                         function_ref<void(Value)> body) {
  auto run = [&](Value array) { body(getFirstElementAddress(b, array)); };
  if (getConstantIntValue(count))
    return withScratch(b, element, count, run);
  Value few = b.index(kMaxStackBytes / 2 / *getElementBytes(element));
  withScratch(b, element, few, [&](Value small) {
    auto type = MemRefType::get(ShapedType::kDynamic, element);
    Value isLarge = b.less(few, count);
    Value array = b.ifElse(
        isLarge, [&] { return Values{allocateTemporary(b, element, count)}; },
        [&] { return Values{memref::CastOp::create(b, type, small)}; })[0];
    run(array);
    b.ifThen(isLarge, [&] { memref::DeallocOp::create(b, array); });
  });
}

Value Generator::emitOnce(Emitter &b, int64_t bytes,
                          function_ref<void(Value)> fill) {
  Type pointer = getPointerType(b);
  Value memory = symbols.getModuleMemory(b), slot = symbols.addSlot(b);
  Value kept = symbols.call(b, "kin_find_constant", pointer, {memory, slot})[0];
  Value isMissing = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, kept,
                                         LLVM::ZeroOp::create(b, pointer));
  return b
      .ifElse(
          LLVM::ExpectOp::create(b, isMissing, b.boolean(false)),
          [&] {
            Value room =
                symbols.allocate(b, "kin_alloc_constant", b.index(bytes));
            fill(room);
            return symbols.call(b, "kin_keep_constant", pointer,
                                {memory, slot, room});
          },
          [&] { return Values{kept}; })
      .front();
}

bool Generator::isConstant(Value array) const {
  while (Value source = getViewSource(array)) {
    if (!llvm::all_of(
            array.getDefiningOp()->getOperands().drop_front(),
            [](Value index) { return matchPattern(index, m_Constant()); }))
      return false;
    array = source;
  }
  auto global = array.getDefiningOp<memref::GetGlobalOp>();
  return global ? symbols.getTable()
                      .lookup<memref::GlobalOp>(global.getName())
                      .getConstant()
                : constants.contains(array);
}

void Generator::markConstant(Value array, bool isConstant) {
  if (isConstant)
    constants.insert(array);
  else
    constants.erase(array);
}

Value kin::advanceAddress(Emitter &b, Value base, Type type, Value offset) {
  if (isZeroInteger(offset))
    return base;
  return LLVM::GEPOp::create(b, base.getType(), getLoweredType(type), base,
                             b.toI64(offset));
}

/// The size is never asked for.
static Value viewFrom(Emitter &b, Value base, Type type) {
  auto array = dyn_cast<MemRefType>(base.getType());
  if (!array)
    return viewAsMemRef(b, base, type, b.index(INT64_MAX));
  if (array.getRank() == 1 && array.getLayout().isIdentity())
    return base;
  auto parts = memref::ExtractStridedMetadataOp::create(b, base);
  auto flat = MemRefType::get(
      ShapedType::kDynamic, type,
      StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic, 1));
  return reinterpretAs(b, flat, parts.getBaseBuffer(), parts.getOffset(),
                       b.index(INT64_MAX), b.index(1));
}

Value kin::loadAt(Emitter &b, Value base, Type type, Value offset) {
  return memref::LoadOp::create(b, viewFrom(b, base, type), offset);
}

void kin::storeAt(Emitter &b, Value value, Value base, Value offset) {
  memref::StoreOp::create(b, value, viewFrom(b, base, value.getType()), offset);
}

Values kin::loadEach(Emitter &b, ValueRange arrays, ValueRange position) {
  return llvm::map_to_vector(arrays, [&](Value array) -> Value {
    return memref::LoadOp::create(b, array, position);
  });
}

void kin::storeEach(Emitter &b, ValueRange values, ValueRange arrays,
                    ValueRange position) {
  for (auto [value, array] : llvm::zip_equal(values, arrays))
    memref::StoreOp::create(b, value, array, position);
}

void kin::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}
