//===- Stores.cpp - Computes an expression where it is assigned -----------===//
//
// An assignment reads all of its source before it writes. An expression may be
// computed straight into the target if no input lies in its way, which in
// general only the run can tell:
//
//   %room = if the target may clobber an input: a temporary, else the target
//   generic ins(...) outs(%room)
//   if it is a temporary: assign it to the target
//
//===----------------------------------------------------------------------===//

#include "Transforms/Arrays/Fusion.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Callee.h"
#include "Codegen/HostCode.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/Maps/Overlap.h"
#include "Codegen/Pointers.h"
#include "Dialect/Assignment.h"
#include "Transforms/Arrays/Arrays.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// What the map does, if its callee only computes. Views are emitted at `b`.
static std::optional<Computation> readStore(Emitter &b, MapOp store,
                                            Inliner &inliner) {
  func::FuncOp callee = inliner.getCallee(store.getCallee());
  Block *body = callee ? inliner.getStructuredBody(callee) : nullptr;
  if (!body || !llvm::all_of(body->without_terminator(),
                             [](Operation &op) { return isPure(&op); }))
    return std::nullopt;
  Computation computation(b, store.getOutputs().front());
  auto rank = std::ssize(computation.extents);
  Values elements = store.getInputs();
  for (Value &element : elements) {
    if (!isArray(element))
      continue;
    int64_t first = rank - cast<MemRefType>(element.getType()).getRank();
    auto view =
        BroadcastOp::create(b, element, llvm::to_vector(llvm::seq(first, rank)),
                            computation.extents);
    element = computation.read(
        Subscript::get(b, view, b.getMultiDimIdentityMap(rank).getResults()));
    view.erase();
  }
  IRMapping mapping;
  Emitter inner = b;
  inner.setInsertionPointToEnd(computation.body.get());
  linalg::YieldOp::create(inner, inner.cloneBlock(*body, elements, mapping));
  return computation;
}

/// A copy of the array of `input`, as a new temporary.
static Value copyToTemporary(Emitter &b, Value array, DictionaryAttr marks) {
  Value copy =
      allocateTemporary(b, getElementTypeOrSelf(array), b.sizes(array));
  linalg::CopyOp::create(b, array, copy)->setDiscardableAttrs(marks);
  return copy;
}

/// Whether `computation` may write an element of `input` that it has yet to
/// read.
static Value isEndangered(Emitter &b, const Computation &computation,
                          const Subscript &input) {
  const Subscript &output = computation.output;
  if (input == output || !mayOverlap(input.array, output.array))
    return b.boolean(false);
  if (input.indices == output.indices)
    return mayClobber(b, input.array, output.array);
  return mayOverlap(b, input.array, output.array);
}

/// The type of the target, but for what a dense array of its shape might lack.
static MemRefType admitDense(MemRefType type) {
  SmallVector<int64_t> strides(type.getRank(), ShapedType::kDynamic);
  if (type.isLastDimUnitStride() && !strides.empty())
    strides.back() = 1;
  return MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, strides));
}

/// Emits `computation`, into a temporary if it `isUnsafe`. Returns its last op.
static Operation *buildGuarded(Emitter &b, Computation computation,
                               Value isUnsafe, DictionaryAttr marks) {
  Value target = computation.output.array;
  MemRefType type = admitDense(cast<MemRefType>(target.getType()));
  auto castToRoom = [&](Value array) {
    return Values{b.createOrFold<memref::CastOp>(type, array)};
  };
  Value room = b.ifElse(
                    isUnsafe,
                    [&] {
                      return castToRoom(allocateTemporary(
                          b, type.getElementType(), b.sizes(target)));
                    },
                    [&] { return castToRoom(target); })
                   .front();
  computation.output.array = room;
  std::move(computation).build(b, marks);
  b.ifThen(isUnsafe, [&] {
    linalg::CopyOp::create(b, room, target)->setDiscardableAttrs(marks);
    memref::DeallocOp::create(b, room);
  });
  return &*std::prev(b.getInsertionPoint());
}

void kin::fuseIntoStore(MapOp store, Inliner &inliner, const HardwareNode &node,
                        bool explain) {
  if (getSources(store).empty() || store->hasAttr(kInPlaceAttrName))
    return;
  Emitter b(store);
  std::optional<Computation> read = readStore(b, store, inliner);
  if (!read)
    return;
  Fusion fusion(store, std::move(*read));
  // A failure must leave the target as it was.
  fusion.absorbAll([](LinalgOp producer) {
    return !hasChecks(producer) &&
           !containsOp<memref::LoadOp>(*producer.getBlock());
  });
  Computation &computation = fusion.computation;
  Value target = computation.output.array;
  bool isOnHost = node.getBackend() == kHostBackend;
  auto isInTheWay = [&](const Subscript &input) {
    return input != computation.output && mayOverlap(input.array, target);
  };
  if (!fusion.hasAbsorbed() ||
      (!isOnHost && (llvm::any_of(computation.inputs, isInTheWay) ||
                     !isa_and_present<AllocateOp, memref::AllocOp>(
                         getUnderlyingArray(target).getDefiningOp()))))
    return;

  inliner.markInlined(inliner.getCallee(store.getCallee()));
  checkAssignment(b, store);
  NamedAttrList list(store->getDiscardableAttrDictionary());
  list.erase(kAssignAttrName);
  list.set(KinDialect::kCheckedAttrName, b.getUnitAttr());
  if (HardwareAttr place = store.getHardwareAttr())
    list.set(KinDialect::kHardwareAttrName, place);
  DictionaryAttr marks = list.getDictionary(b.getContext());

  Values copies;
  Value isUnsafe = isOnHost ? mayOverlapItself(b, target) : b.boolean(false);
  for (Subscript &input : computation.inputs) {
    // A row or a column of the target costs less to copy than all of it.
    if (input.indices.size() < computation.extents.size() &&
        getUnderlyingArray(input.array) == getUnderlyingArray(target))
      input.array = copies.emplace_back(copyToTemporary(b, input.array, marks));
    isUnsafe = b.either(isEndangered(b, computation, input), isUnsafe);
  }
  Operation *last =
      matchPattern(isUnsafe, m_Zero())
          ? std::move(computation).build(b, marks)
          : buildGuarded(b, std::move(computation), isUnsafe, marks);
  for (Value copy : copies)
    memref::DeallocOp::create(b, copy);
  fusion.commit(last, explain);
}
