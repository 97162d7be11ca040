//===- Nest.cpp - A step as loops and strides -----------------------------===//

#include "Transforms/Steps/Nest.h"

#include "Analysis/Cost.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Pointers.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// What a size that only the run knows is taken to be.
static constexpr double kUsualSize = 256;

std::optional<int64_t> kin::getConstant(const Polynomial &p) {
  if (!p.isConstant() || p.getConstant() > INT64_MAX ||
      p.getConstant() < INT64_MIN)
    return std::nullopt;
  return static_cast<int64_t>(p.getConstant());
}

Polynomial kin::countTrips(ArrayRef<Nest::Loop> loops) {
  Polynomial trips = 1;
  for (const Nest::Loop &loop : loops)
    trips = trips * loop.extent;
  return trips;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

static Polynomial getSize(Emitter &b, Value array, int64_t dim) {
  return asPolynomial(b.createOrFold<memref::DimOp>(array, dim));
}

/// The shapes have been checked, so any operand can tell; a constant is best.
static Polynomial getExtent(Emitter &b, LinalgOp op, unsigned loop) {
  SmallVector<std::pair<Value, unsigned>> sources;
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (index == b.getAffineDimExpr(loop))
        sources.emplace_back(operand.get(), dim);
  auto *known = llvm::find_if(sources, [](auto source) {
    return !cast<MemRefType>(source.first.getType())
                .isDynamicDim(source.second);
  });
  auto [array, dim] = known != sources.end() ? *known : sources.front();
  return getSize(b, array, dim);
}

unsigned Nest::addAccess(const Access &access) {
  accesses.push_back(access);
  for (Loop &loop : llvm::concat<Loop>(parallel, reductions))
    loop.strides.emplace_back();
  return accesses.size() - 1;
}

Nest::Loop Nest::getUnitLoop() const {
  return {1, SmallVector<Polynomial, 0>(accesses.size())};
}

/// Adds to the strides of `access` what a linear `map` makes of `strides`, and
/// returns the offset in the first iteration.
static Polynomial addStrides(MutableArrayRef<Nest::Loop> loops, unsigned access,
                             AffineMap map, ArrayRef<Polynomial> strides) {
  SmallVector<int64_t> position(loops.size());
  auto getOffset = [&] {
    Polynomial offset;
    for (auto [index, stride] : llvm::zip_equal(map.compose(position), strides))
      offset = offset + stride * index;
    return offset;
  };
  Polynomial first = getOffset();
  for (auto [loop, trip] : llvm::zip_equal(loops, position)) {
    trip = 1;
    loop.strides[access] = getOffset() - first;
    trip = 0;
  }
  return first;
}

/// A kernel takes each size and stride of a memref as a parameter, so a dense
/// one is given one dimension.
static Value flatten(Emitter &b, Value array) {
  auto type = cast<MemRefType>(array.getType());
  if (type.getRank() < 2 || !type.getLayout().isIdentity())
    return array;
  return memref::CollapseShapeOp::create(
      b, array, llvm::to_vector<2>(llvm::seq(type.getRank())));
}

/// Whether `step` is 1, or 0 where a size of 1 is broadcast at run time.
static bool isSwitch(Value step) {
  auto choice = step.getDefiningOp<arith::SelectOp>();
  return choice && isOneInteger(choice.getTrueValue()) &&
         isZeroInteger(choice.getFalseValue());
}

/// The slice that makes `array`, if it has constant steps or switches.
static memref::SubViewOp getPlainSlice(Value array) {
  auto slice = array.getDefiningOp<memref::SubViewOp>();
  return slice &&
                 slice.getSourceType().getRank() == slice.getType().getRank() &&
                 llvm::all_of(slice.getStrides(), isSwitch)
             ? slice
             : nullptr;
}

SmallVector<Polynomial> Nest::getStrides(Emitter &b, Value array) {
  auto type = cast<MemRefType>(array.getType());
  if (memref::SubViewOp slice = getPlainSlice(array)) {
    SmallVector<Polynomial> strides =
        getStrides(b, stripCasts(slice.getSource()));
    for (auto [stride, step] :
         llvm::zip_equal(strides, slice.getMixedStrides())) {
      Value factor = getValueOrCreateConstantIndexOp(b, b.getLoc(), step);
      guesses[factor] = 1;
      stride = stride * asPolynomial(factor);
    }
    return strides;
  }

  double guess =
      llvm::is_contained(type.getStridesAndOffset().first, 1) ? kUsualSize : 1;
  SmallVector<Polynomial> strides(type.getRank());
  Values actual = b.strides(array);
  for (auto [stride, value] : llvm::reverse(llvm::zip_equal(strides, actual))) {
    stride = asPolynomial(value);
    if (!stride.isConstant())
      guesses[value] = std::exchange(guess, guess * kUsualSize);
  }
  return strides;
}

/// While the nest is built, `parallel` has all the loops of its main op.
unsigned Nest::addOperand(Emitter &b, OpOperand &operand,
                          AffineMap toOwnLoops) {
  AffineMap own =
      cast<LinalgOp>(operand.getOwner()).getMatchingIndexingMap(&operand);
  AffineMap map = own.compose(toOwnLoops);
  Value array = stripCasts(operand.get());
  auto type = cast<MemRefType>(array.getType());
  SmallVector<Polynomial> strides(type.getRank(), 1);
  if (type.getLayout().isIdentity()) {
    // In terms of the extents, it shows which loops can be merged.
    for (int64_t dim = type.getRank() - 1; dim > 0; --dim) {
      auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
      strides[dim - 1] =
          strides[dim] * (loop && isa<AffineDimExpr>(own.getResult(dim))
                              ? parallel[loop.getPosition()].extent
                              : getSize(b, array, dim));
    }
  } else {
    strides = getStrides(b, array);
  }
  unsigned access = addAccess({nullptr, type.getElementType(), array});
  Polynomial first = addStrides(parallel, access, map, strides);
  Access &added = accesses[access];
  if (!isOnDevice) {
    Value offset = emitPolynomial(b, first);
    added.address = advanceAddress(b, getFirstElementAddress(b, array),
                                   type.getElementType(), offset);
    return access;
  }
  added.origin = first;
  const Access &same = *llvm::find_if(
      accesses, [&](const Access &other) { return other.array == array; });
  added.address = &same == &added ? flatten(b, array) : same.address;
  return access;
}

Nest::Stage Nest::addStage(Emitter &b, LinalgOp op, AffineMap toOwnLoops,
                           Value totals, bool writesTotals) {
  Stage stage = {op.getBlock()};
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument element = op.getMatchingBlockArgument(operand);
    if (!isa<MemRefType>(operand->get().getType()))
      element.replaceAllUsesWith(operand->get());
    if (element.use_empty())
      continue;
    bool isTotal = totals ? operand->get() == totals : op.isDpsInit(operand);
    stage.arguments.emplace_back(
        element, isTotal ? std::nullopt
                         : std::optional(addOperand(b, *operand, toOwnLoops)));
  }
  stage.body->walk([&](linalg::IndexOp index) {
    unsigned access = addAccess({nullptr, b.getIndexType(), nullptr});
    accesses[access].origin = addStrides(
        parallel, access, toOwnLoops.getSubMap(index.getDim()), Polynomial(1));
    stage.indices.emplace_back(index, access);
  });
  for (auto [index, access] : stage.indices)
    if (index.getDefiningOp() != &stage.body->front())
      index.getDefiningOp()->moveBefore(&stage.body->front());
  for (OpOperand &output : op.getDpsInitsMutable())
    if (writesTotals) {
      stage.outputs.push_back(addOperand(b, output, toOwnLoops));
      accesses.back().isWritten = true;
    }
  return stage;
}

void Nest::sortAndMerge(SmallVector<Loop> &loops,
                        std::optional<unsigned> guide) const {
  llvm::erase_if(loops, [](const Loop &loop) { return loop.extent == 1; });
  if (guide)
    llvm::sort(loops, [&](const Loop &left, const Loop &right) {
      return estimate(left.strides[*guide]) > estimate(right.strides[*guide]);
    });
  for (size_t next = loops.size(); next-- > 1;) {
    Loop &inner = loops[next], &outer = loops[next - 1];
    if (!llvm::all_of_zip(
            outer.strides, inner.strides,
            [&](const Polynomial &large, const Polynomial &small) {
              return large == small * inner.extent;
            }))
      continue;
    outer = {outer.extent * inner.extent, inner.strides};
    loops.erase(&inner);
  }
}

Value Nest::mergeAtRunTime(Emitter &b, MutableArrayRef<Loop> loops) {
  Value isMerged = b.boolean(loops.size() > 1);
  for (Loop &outer : llvm::drop_begin(llvm::reverse(loops))) {
    Loop &inner = loops.back();
    for (auto [large, small] : llvm::zip_equal(outer.strides, inner.strides)) {
      if ((large == 0) != (small == 0) ||
          (large.isConstant() && small.isConstant() && large != 0))
        return b.boolean(false);
      isMerged = b.both(b.equal(emitPolynomial(b, large),
                                emitPolynomial(b, small * inner.extent)),
                        isMerged);
    }
    auto choose = [&](const Polynomial &merged, const Polynomial &own) {
      Value extent =
          b.select(isMerged, emitPolynomial(b, merged), emitPolynomial(b, own));
      guesses[extent] = estimate(own);
      return asPolynomial(extent);
    };
    inner.extent = choose(inner.extent * outer.extent, inner.extent);
    outer.extent = choose(1, outer.extent);
  }
  return isMerged;
}

bool Nest::isStrided(const Loop &loop) const {
  return llvm::any_of(llvm::zip_equal(accesses, loop.strides), [&](auto pair) {
    auto [access, stride] = pair;
    if (!access.address || stride == 2)
      return false;
    Value array = access.array;
    while (array && getPlainSlice(array))
      array = stripCasts(getPlainSlice(array).getSource());
    // A vector whose type hides its stride is most likely a column.
    auto type = array ? cast<MemRefType>(array.getType()) : nullptr;
    return estimate(stride) > 1 || (type && type.getRank() == 1 &&
                                    !type.isLastDimUnitStride() && stride != 0);
  });
}

Nest::Nest(Emitter &b, Step step, bool isOnDevice)
    : accumulators(Accumulator::match(step.main)), isOnDevice(isOnDevice) {
  LinalgOp op = step.main;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    parallel.push_back({getExtent(b, op, loop), {}});
  AffineMap same = b.getMultiDimIdentityMap(op.getNumLoops());
  main = addStage(b, op, same, nullptr, areTotalsSeen(step));
  auto getAccess = [&](OpOperand *operand) {
    return *llvm::find_if(main.arguments, [&](auto argument) {
              return argument.first == op.getMatchingBlockArgument(operand);
            })->second;
  };
  if (auto product = matchProduct(op))
    factors = {getAccess((*product)[0]), getAccess((*product)[1])};
  for (OpOperand &output : op.getDpsInitsMutable()) {
    totalTypes.push_back(getElementTypeOrSelf(output.get()));
    if (!step.init)
      totalAccesses.push_back(addOperand(b, output, same));
  }

  Value totals = op.getDpsInits()[0];
  auto getLoopsOf = [&](LinalgOp end, OpOperand *operand) {
    AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
    return map.getNumResults() == 0
               ? map
               : inversePermutation(end.getMatchingIndexingMap(operand))
                     .compose(map);
  };
  if (step.init)
    init = addStage(b, step.init,
                    getLoopsOf(step.init, step.init.getDpsInitOperand(0)),
                    totals, /*writesTotals=*/false);
  if (step.finish)
    finish = addStage(b, step.finish,
                      getLoopsOf(step.finish, findTotals(op, step.finish)),
                      totals, /*writesTotals=*/true);

  // The input that varies in the most loops decides the order of the sum.
  std::optional<unsigned> widest;
  double most = 0;
  for (auto [element, access] : main.arguments) {
    double count = access && !accumulators.empty() ? 1 : 0;
    for (const Loop &loop : parallel)
      count *=
          !access || loop.strides[*access] == 0 ? 1 : estimate(loop.extent);
    if (count > most)
      std::tie(widest, most) = std::pair(access, count);
  }
  for (auto [loop, kind] :
       llvm::zip_equal(std::exchange(parallel, {}), op.getIteratorTypesArray()))
    (linalg::isParallelIterator(kind) ? parallel : reductions).push_back(loop);
  sortAndMerge(parallel, (step.finish ? finish : main).outputs.front());
  sortAndMerge(reductions, widest);
}

//===----------------------------------------------------------------------===//
// Estimates
//===----------------------------------------------------------------------===//

double Nest::estimate(const Polynomial &p) const {
  auto toDouble = [](const DynamicAPInt &number) {
    return std::abs(
        static_cast<double>(getConstant(number).value_or(INT64_MAX)));
  };
  double sum = toDouble(p.getConstant());
  for (const Polynomial::Term &term : p.getTerms()) {
    double product = toDouble(term.coefficient);
    for (Value factor : term.factors)
      product *= guesses.lookup_or(factor, kUsualSize);
    sum += product;
  }
  return sum;
}

double Nest::estimateTrips(ArrayRef<Loop> loops) const {
  return estimate(countTrips(loops));
}

/// The math routines on vectors take far less than their scalar estimate.
static int64_t estimateVectorCost(Block *body) {
  constexpr int64_t kMaxOpCost = 32, kAccessCost = 2;
  if (!body)
    return 0;
  int64_t cost = kAccessCost * body->getNumArguments();
  for (Operation &op : *body)
    cost += std::min(estimateCost(&op), kMaxOpCost);
  return cost;
}

int64_t Nest::estimateMainCost() const { return estimateVectorCost(main.body); }

int64_t Nest::estimateEndsCost() const {
  return estimateVectorCost(init.body) + estimateVectorCost(finish.body);
}

//===----------------------------------------------------------------------===//
// Emitting
//===----------------------------------------------------------------------===//

Point Nest::getOrigin(Emitter &b) const {
  return llvm::map_to_vector(accesses, [&](const Access &access) {
    return emitPolynomial(b, access.origin);
  });
}

Point Nest::advance(Emitter &b, Point point, const Loop &loop, Value trips) {
  for (auto [offset, stride] : llvm::zip_equal(point, loop.strides)) {
    if (stride == 0)
      continue;
    Value step = emitPolynomial(b, stride);
    // It tells the vectorizer, which may see no more than an argument.
    if (isSwitch(step))
      step = b.both(step, b.index(1));
    offset = b.add(offset, b.mul(trips, step));
  }
  return point;
}

Point Nest::advance(Emitter &b, Point point, ArrayRef<Loop> loops,
                    Value number) {
  Values extents = llvm::map_to_vector(loops, [&](const Loop &loop) {
    // The division may be hoisted out of a loop that has no trips.
    return b.max(emitPolynomial(b, loop.extent), b.index(1));
  });
  for (auto [loop, trips] :
       llvm::zip_equal(loops, b.delinearize(number, extents)))
    point = advance(b, std::move(point), loop, trips);
  return point;
}

Value Nest::getAddress(Emitter &b, const Point &point, unsigned access) const {
  return advanceAddress(b, accesses[access].address, accesses[access].type,
                        point[access]);
}

Values Nest::emitStage(Emitter &b, const Stage &stage, const Point &point,
                       ValueRange totals) const {
  IRMapping mapping;
  // The totals are the last arguments, or else there is only one.
  for (auto [element, access] : stage.arguments) {
    size_t fromEnd = stage.body->getNumArguments() - element.getArgNumber();
    mapping.map(element,
                access
                    ? loadAt(b, accesses[*access].address, element.getType(),
                             point[*access])
                    : totals[totals.size() - std::min(fromEnd, totals.size())]);
  }
  for (auto [index, access] : stage.indices)
    mapping.map(index, point[access]);
  for (Operation &op : llvm::drop_begin(stage.body->without_terminator(),
                                        stage.indices.size())) {
    if (auto [access, shift] = shifts.lookup(&op); shift)
      mapping.map(op.getResult(0), b.add(point[access], shift));
    else
      b.clone(op, mapping);
  }
  return lookupAll(mapping, stage.body->getTerminator()->getOperands());
}

void Nest::store(Emitter &b, const Stage &stage, const Point &point,
                 ValueRange values) const {
  for (auto [access, value] : llvm::zip(stage.outputs, values))
    storeAt(b, value, accesses[access].address, point[access]);
}

Values Nest::emitIdentities(Emitter &b) const {
  return llvm::map_to_vector(accumulators, [&](const Accumulator &accumulator) {
    return accumulator.emitIdentity(b);
  });
}

Values Nest::combine(Emitter &b, ValueRange left, ValueRange right) const {
  Values totals;
  for (auto [accumulator, first, second] :
       llvm::zip_equal(accumulators, left, right))
    totals.push_back(accumulator.emit(b, first, second));
  return totals;
}

Values Nest::emitInitial(Emitter &b, const Point &point) const {
  if (init.body)
    return emitStage(b, init, point, {});
  return llvm::map_to_vector(totalAccesses, [&](unsigned access) {
    return loadAt(b, accesses[access].address, accesses[access].type,
                  point[access]);
  });
}

Values Nest::emitMain(Emitter &b, const Point &point, ValueRange totals) const {
  return emitStage(b, main, point, totals);
}

void Nest::emitFinish(Emitter &b, const Point &point, ValueRange totals) const {
  store(b, main, point, totals);
  if (finish.body)
    store(b, finish, point, emitStage(b, finish, point, totals));
}
