//===- Transpose.cpp - Loads and stores an interleave group ---------------===//
//
// Each lane's elements are one vector in memory, and shuffles transpose those
// into one vector for each element:
//
//   lane 0: [a0 b0]                 a: [a0 a1]
//   lane 1: [a1 b1]       <=>       b: [b0 b1]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/LaneMemory.h"

#include "Codegen/Pointers.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

static Value slice(Emitter &b, Value low, Value high, int64_t begin,
                   int64_t end) {
  return vector::ShuffleOp::create(b, low, high,
                                   llvm::to_vector(llvm::seq(begin, end)));
}

static int64_t getLength(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// The elements of `vectors` in order, as vectors of `length`. Both lengths are
/// powers of two.
static Values regroup(Emitter &b, Values vectors, int64_t length) {
  while (getLength(vectors.front()) < length) {
    Values joined;
    for (size_t i = 0; i < vectors.size(); i += 2)
      joined.push_back(
          slice(b, vectors[i], vectors[i + 1], 0, 2 * getLength(vectors[i])));
    vectors = joined;
  }
  Values result;
  for (Value vector : vectors)
    for (int64_t begin = 0; begin < getLength(vector); begin += length)
      result.push_back(slice(b, vector, vector, begin, begin + length));
  return result;
}

/// Given n vectors, sends element k of their concatenation to result k mod n.
static Values deinterleaveAll(Emitter &b, ValueRange vectors) {
  if (vectors.size() == 1)
    return vectors;
  Values evens, odds, result;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    auto halves = vector::DeinterleaveOp::create(
        b, slice(b, vectors[i], vectors[i + 1], 0, 2 * getLength(vectors[i])));
    evens.push_back(halves.getRes1());
    odds.push_back(halves.getRes2());
  }
  evens = deinterleaveAll(b, evens);
  odds = deinterleaveAll(b, odds);
  for (auto [even, odd] : llvm::zip_equal(evens, odds))
    result.append({even, odd});
  return result;
}

/// The inverse of `deinterleaveAll`.
static Values interleaveAll(Emitter &b, ValueRange vectors) {
  if (vectors.size() == 1)
    return vectors;
  Values evens, odds, pairs;
  for (auto [i, vector] : llvm::enumerate(vectors))
    (i % 2 == 0 ? evens : odds).push_back(vector);
  evens = interleaveAll(b, evens);
  odds = interleaveAll(b, odds);
  for (auto [even, odd] : llvm::zip_equal(evens, odds))
    pairs.push_back(vector::InterleaveOp::create(b, even, odd));
  return regroup(b, pairs, getLength(vectors.front()));
}

/// An inactive lane gets a row on the stack, so that no access needs a mask.
Values LaneMemory::getRowAddresses(const Lanes &offsets, LaneMask mask,
                                   int64_t length) {
  Value spare;
  if (!matchPattern(mask.isFull, m_One()))
    spare = getFirstElementAddress(
        b, memref::AllocaOp::create(
               b, MemRefType::get(length * numParts,
                                  storedType.getElementType())));
  Values addresses;
  for (int64_t lane : llvm::seq(width)) {
    Value address = getAddress(
        offsets.stride
            ? b.add(offsets.first, b.mul(offsets.stride, b.index(lane)))
            : vector::ExtractOp::create(b, getParts(b, offsets, width).front(),
                                        lane));
    if (spare)
      address = LLVM::SelectOp::create(
          b, vector::ExtractOp::create(b, mask.lanes, lane), address, spare);
    addresses.push_back(address);
  }
  return addresses;
}

/// Cuts the rows into pieces of a power of two of numbers. `visit` gets a
/// piece's first number, its type, and its address in each lane.
void LaneMemory::forEachPiece(
    const Lanes &offsets, LaneMask mask, int64_t length,
    function_ref<void(int64_t, VectorType, ValueRange)> visit) {
  Values rows = getRowAddresses(offsets, mask, length);
  Type number = storedType.getElementType();
  for (int64_t first = 0; first < length * numParts;) {
    auto size = static_cast<int64_t>(
        llvm::bit_floor<uint64_t>(std::min(length * numParts - first, width)));
    Values addresses = llvm::map_to_vector(rows, [&](Value row) -> Value {
      return LLVM::GEPOp::create(
          b, row.getType(), number, row,
          ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(first)});
    });
    visit(first, VectorType::get(size, number), addresses);
    first += size;
  }
}

Values LaneMemory::loadRows(const Lanes &offsets, LaneMask mask,
                            int64_t length) {
  Values parts;
  forEachPiece(offsets, mask, length,
               [&](int64_t, VectorType type, ValueRange addresses) {
                 Values pieces;
                 for (Value address : addresses)
                   pieces.push_back(
                       LLVM::LoadOp::create(b, type, address, alignment));
                 parts.append(deinterleaveAll(b, regroup(b, pieces, width)));
               });
  return parts;
}

void LaneMemory::storeRows(ValueRange parts, const Lanes &offsets,
                           LaneMask mask) {
  forEachPiece(
      offsets, mask, std::ssize(parts) / numParts,
      [&](int64_t first, VectorType type, ValueRange addresses) {
        int64_t size = type.getNumElements();
        Values pieces =
            regroup(b, interleaveAll(b, parts.slice(first, size)), size);
        for (auto [piece, address] : llvm::zip_equal(pieces, addresses))
          LLVM::StoreOp::create(b, piece, address, alignment);
      });
}
