//===- LaneMemory.cpp - Loads and stores for vector lanes -----------------===//

#include "Transforms/Vectorize/LaneMemory.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

Value kin::getLaneNumbers(Emitter &b, Type type, int64_t width) {
  Value numbers = arith::ConstantOp::create(
      b, b.getI64VectorAttr(llvm::to_vector(llvm::seq(width))));
  return b.castInteger(numbers, VectorType::get(width, type));
}

SmallVector<Value, 2> kin::getParts(Emitter &b, const Lanes &lanes,
                                    int64_t width) {
  if (!lanes.first)
    return lanes.parts;
  auto broadcast = [&](Value scalar) {
    return b.createOrFold<vector::BroadcastOp>(
        VectorType::get(width, scalar.getType()), scalar);
  };
  if (isa<ComplexType>(lanes.first.getType()))
    return {broadcast(b.createOrFold<complex::ReOp>(lanes.first)),
            broadcast(b.createOrFold<complex::ImOp>(lanes.first))};
  Value vector = broadcast(lanes.first);
  if (!lanes.stride)
    return {vector};
  Value numbers = getLaneNumbers(b, lanes.first.getType(), width);
  return {b.add(vector, b.mul(numbers, broadcast(lanes.stride)))};
}

LaneMemory::LaneMemory(Emitter &b, Value memref, int64_t width)
    : b(b), width(width), base(getFirstElementAddress(b, memref)) {
  Type part = getElementTypeOrSelf(memref);
  if (auto complex = dyn_cast<ComplexType>(part)) {
    part = complex.getElementType();
    numParts = 2;
  }
  Type stored = part;
  if (part.isInteger(1))
    stored = b.getI8Type();
  else if (part.isIndex())
    stored = b.getI64Type();
  partType = VectorType::get(width, part);
  storedType = VectorType::get(width, stored);
  alignment = stored.getIntOrFloatBitWidth() / 8;
}

Type LaneMemory::getStoredElementType() const {
  return LLVM::LLVMArrayType::get(storedType.getElementType(), numParts);
}

Value LaneMemory::getAddress(Value offset) {
  return LLVM::GEPOp::create(b, base.getType(), getStoredElementType(), base,
                             b.toI64(offset));
}

/// Calls `contiguous` with the first lane's address if the others follow it,
/// and otherwise `scattered` with a vector of addresses.
Values LaneMemory::access(const Lanes &offsets, LaneMask mask,
                          function_ref<Values(Value)> contiguous,
                          function_ref<Values(Value)> scattered) {
  auto scatter = [&] {
    Value each = b.castInteger(getParts(b, offsets, width).front(),
                               VectorType::get(width, b.getI64Type()));
    return scattered(LLVM::GEPOp::create(b,
                                         VectorType::get(width, base.getType()),
                                         getStoredElementType(), base, each));
  };
  if (offsets.mayBeAdjacent) {
    // The first lane may be inactive, and its offset poison.
    Value each = offsets.parts.front();
    Value first =
        b.castInteger(LLVM::FreezeOp::create(
                          b, b.toI64(vector::ExtractOp::create(b, each, 0))),
                      b.getIndexType());
    Value adjacent = getParts(b, Lanes::linear(first, b.index(1)), width)[0];
    Value differs = b.compare(Emitter::Predicate::ne, each, adjacent);
    return b.ifElse(
        b.any(b.select(mask.lanes, differs, b.zero(differs.getType()))),
        scatter, [&] { return contiguous(getAddress(first)); });
  }
  if (!offsets.stride)
    return scatter();
  return b.ifElse(
      b.equal(offsets.stride, 1),
      [&] { return contiguous(getAddress(offsets.first)); }, scatter);
}

Value LaneMemory::getPartAddresses(Value addresses, int64_t part) {
  if (part == 0)
    return addresses;
  return LLVM::GEPOp::create(b, addresses.getType(),
                             storedType.getElementType(), addresses,
                             b.integer(b.getI64Type(), part));
}

Value LaneMemory::interleave(ValueRange parts) {
  if (numParts == 1)
    return parts.front();
  return vector::InterleaveOp::create(b, parts.front(), parts.back());
}

Values LaneMemory::deinterleave(Value whole) {
  if (numParts == 1)
    return {whole};
  return vector::DeinterleaveOp::create(b, whole).getResults();
}

Values LaneMemory::loadContiguous(Value address, LaneMask mask) {
  VectorType type =
      VectorType::get(width * numParts, storedType.getElementType());
  Value whole =
      b.ifElse(
           mask.isFull,
           [&] {
             return Values{LLVM::LoadOp::create(b, type, address, alignment)};
           },
           [&] {
             return Values{LLVM::MaskedLoadOp::create(
                 b, type, address, interleave({mask.lanes, mask.lanes}),
                 b.zero(type), alignment)};
           })
          .front();
  return deinterleave(whole);
}

/// Loads every other element, for the first `count` lanes, or for all if that
/// is null. The second load starts at the last element of the first, so that it
/// ends where the lanes do.
Values LaneMemory::loadAlternate(Value offset, Value count) {
  auto type = VectorType::get(width * numParts, storedType.getElementType());
  auto loadFrom = [&](int64_t start) -> Value {
    Value address = getAddress(b.add(offset, b.index(start)));
    if (!count)
      return LLVM::LoadOp::create(b, type, address, alignment);
    Value lanes = vector::CreateMaskOp::create(
        b, VectorType::get(width, b.getI1Type()),
        b.sub(b.add(count, count), b.index(start + 1)));
    return LLVM::MaskedLoadOp::create(
        b, type, address, interleave({lanes, lanes}), b.zero(type), alignment);
  };
  Value low = loadFrom(0), high = loadFrom(width - 1);
  SmallVector<int64_t> picked;
  for (int64_t element = 0; element < 2 * width; element += 2)
    for (int64_t part : llvm::seq(numParts))
      picked.push_back((element + (element >= width ? 1 : 0)) * numParts +
                       part);
  return deinterleave(vector::ShuffleOp::create(b, low, high, picked));
}

/// The address of a strided lane, or of the last that is on if it is off.
Value LaneMemory::getLaneAddress(const Lanes &offsets, int64_t lane,
                                 Value count) {
  Value nearest = b.min(b.index(lane), b.sub(count, b.index(1)));
  return getAddress(b.add(offsets.first, b.mul(nearest, offsets.stride)));
}

Value LaneMemory::loadPart(Value address, int64_t part) {
  return LLVM::LoadOp::create(b, storedType.getElementType(),
                              getPartAddresses(address, part), alignment);
}

Values LaneMemory::loadEach(const Lanes &offsets, Value count) {
  SmallVector<Values, 2> parts(numParts);
  for (int64_t lane : llvm::seq(width)) {
    Value address = getLaneAddress(offsets, lane, count);
    for (auto [part, elements] : llvm::enumerate(parts))
      elements.push_back(loadPart(address, part));
  }
  return llvm::map_to_vector(parts, [&](ValueRange elements) -> Value {
    return vector::FromElementsOp::create(b, storedType, elements);
  });
}

Values LaneMemory::loadSame(Value offset) {
  Values parts;
  for (int64_t part : llvm::seq(numParts))
    parts.push_back(vector::BroadcastOp::create(
        b, storedType, loadPart(getAddress(offset), part)));
  return parts;
}

void LaneMemory::storeEach(ValueRange parts, const Lanes &offsets) {
  for (int64_t lane : llvm::seq(width)) {
    Value address = getLaneAddress(offsets, lane, b.index(width));
    for (auto [part, all] : llvm::enumerate(parts))
      LLVM::StoreOp::create(b, vector::ExtractOp::create(b, all, lane),
                            getPartAddresses(address, part), alignment);
  }
}

void LaneMemory::storeContiguous(ValueRange parts, Value address, LaneMask mask,
                                 bool streams) {
  Value whole = interleave(parts);
  int64_t line =
      std::min<int64_t>(width * numParts * alignment, kCacheLineBytes);
  // A line at a time, since LLVM forwards a store to a narrower load through
  // huge integers, which it then takes apart element by element.
  auto storeWhole = [&](int64_t knownAlignment, bool isNontemporal) {
    int64_t step = line / alignment;
    for (int64_t first = 0; first < width * numParts; first += step) {
      Value piece = vector::ShuffleOp::create(
          b, whole, whole, llvm::to_vector(llvm::seq(first, first + step)));
      LLVM::StoreOp::create(b, piece, getPartAddresses(address, first),
                            knownAlignment, /*isVolatile=*/false,
                            isNontemporal);
    }
    return Values();
  };
  auto storeFull = [&] {
    Value isAligned = b.boolean(false);
    if (streams) {
      Value bits = LLVM::PtrToIntOp::create(b, b.getI64Type(), address);
      isAligned = b.equal(b.rem(bits, b.integer(bits.getType(), line)), 0);
    }
    return b.ifElse(
        isAligned, [&] { return storeWhole(line, true); },
        [&] { return storeWhole(alignment, false); });
  };
  b.ifElse(mask.isFull, storeFull, [&] {
    LLVM::MaskedStoreOp::create(
        b, whole, address, interleave({mask.lanes, mask.lanes}), alignment);
    return Values();
  });
}

bool LaneMemory::goesOneByOne(const Lanes &offsets, LaneMask mask) const {
  return offsets.stride && mask.count && width <= kMaxSingleAccesses;
}

/// Whether `stride` is 0 or 1, as that of an array which may be broadcast.
static bool isAtMostOne(Value stride) {
  auto masked = stride ? stride.getDefiningOp<arith::AndIOp>() : nullptr;
  return masked && isOneInteger(masked.getRhs());
}

Lanes LaneMemory::load(const Lanes &offsets, LaneMask mask) {
  auto gather = [&](Value addresses) {
    if (mask.count && isAtMostOne(offsets.stride))
      return loadSame(offsets.first);
    if (goesOneByOne(offsets, mask))
      return loadEach(offsets, mask.count);
    Values gathered;
    for (int64_t part : llvm::seq(numParts))
      gathered.push_back(LLVM::masked_gather::create(
          b, storedType, getPartAddresses(addresses, part), mask.lanes,
          b.zero(storedType), alignment));
    return gathered;
  };
  bool alternates = offsets.stride && isConstantIntValue(offsets.stride, 2);
  Values parts = b.ifElse(
      alternates ? mask.isFull : b.boolean(false),
      [&] { return loadAlternate(offsets.first, nullptr); },
      [&] {
        if (alternates && mask.count && width > kMaxSingleAccesses)
          return loadAlternate(offsets.first, mask.count);
        return access(
            offsets, mask,
            [&](Value address) { return loadContiguous(address, mask); },
            gather);
      });
  if (partType.getElementType().isInteger(1))
    parts.front() =
        b.compare(Emitter::Predicate::ne, parts.front(), b.zero(storedType));
  else if (partType != storedType)
    parts.front() = b.castInteger(parts.front(), partType);
  return Lanes::varying(parts);
}

void LaneMemory::store(ValueRange parts, const Lanes &offsets, LaneMask mask,
                       bool streams) {
  Values stored = parts;
  if (partType.getElementType().isInteger(1))
    stored.front() = arith::ExtUIOp::create(b, storedType, stored.front());
  else if (partType != storedType)
    stored.front() = b.castInteger(stored.front(), storedType);
  access(
      offsets, mask,
      [&](Value address) {
        storeContiguous(stored, address, mask, streams);
        return Values();
      },
      [&](Value addresses) {
        return b.ifElse(
            goesOneByOne(offsets, mask) ? mask.isFull : b.boolean(false),
            [&] {
              storeEach(stored, offsets);
              return Values();
            },
            [&] {
              for (int64_t part : llvm::seq(numParts))
                LLVM::masked_scatter::create(b, stored[part],
                                             getPartAddresses(addresses, part),
                                             mask.lanes, alignment);
              return Values();
            });
      });
}

Lanes kin::loadLanes(Emitter &b, Value memref, Value index, int64_t width) {
  return LaneMemory(b, memref, width)
      .load(Lanes::linear(index, b.index(1)), {nullptr, b.boolean(true)});
}
