//===- Plan.cpp - The layout of a transform -------------------------------===//

#include "Library/FFT/Plan.h"

#include "Library/FFT/Numbers.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// What a group gets on the GPUs that give it least.
static constexpr int64_t kPortableGroupBytes = 64 << 10;
static constexpr int64_t kPortableItems = 256;
static constexpr int64_t kSuggestedItems = 128;
static constexpr int64_t kSuggestedElements = 2048;
/// As in cuFFTDx, for a size that the elements of an item do not divide.
static constexpr int64_t kMaxPerPaddedItem = 32;

bool fft::needsBluestein(int64_t length) {
  return length > 1 && getPrimeFactors(length).back() > kMaxPerItem;
}

int64_t fft::getPaddedLength(int64_t length) {
  return llvm::PowerOf2Ceil(2 * length - 1);
}

int64_t fft::getStride(int64_t size, int64_t perItem) {
  return (size % perItem == 0 ? size : getPaddedLength(size)) / perItem;
}

//===----------------------------------------------------------------------===//
// Tunings
//===----------------------------------------------------------------------===//

SmallVector<int64_t> fft::getValidElementsPerThread(int64_t size,
                                                    int64_t batch) {
  SmallVector<int64_t> valid;
  for (int64_t count = 1; count <= std::min(size, kMaxPerItem); ++count) {
    bool canPad = llvm::isPowerOf2_64(count) && count <= kMaxPerPaddedItem;
    if ((size % count == 0 || canPad) &&
        getStride(size, count) <= kMaxItems / batch)
      valid.push_back(count);
  }
  return valid;
}

/// The least number from 6 to 31 of which `size` is a power, or else 0.
static int64_t findBase(int64_t size) {
  for (int64_t base = 6; base < 32; ++base)
    for (int64_t power = base; power <= size; power *= base)
      if (power == size)
        return base;
  return 0;
}

/// Where there is a choice, this makes the one that cuFFTDx also supports.
static int64_t getPreferredElementsPerThread(int64_t size) {
  if (llvm::isPowerOf2_64(size))
    return std::min<int64_t>(size, size <= 128 ? 8 : 16);
  if (size <= kMaxPerItem)
    return size;
  int64_t padded =
      std::max<int64_t>(16, getPaddedLength(size) / kPortableItems);
  if (needsBluestein(size))
    return padded;
  if (int64_t base = findBase(size))
    return base;

  // With every prime among an item's elements, no pass leaves an item idle.
  int64_t radical = 1;
  for (int64_t prime : getPrimeFactors(size))
    radical = std::lcm(radical, prime);
  for (int64_t step : {radical, int64_t{1}})
    for (int64_t count = step; count <= kMaxPerItem; count += step)
      if (count >= 8 && size % count == 0 && size / count <= kPortableItems)
        return count;
  return padded;
}

int64_t fft::chooseElementsPerThread(int64_t size, int64_t batch) {
  SmallVector<int64_t> valid = getValidElementsPerThread(size, batch);
  const int64_t *enough =
      llvm::lower_bound(valid, getPreferredElementsPerThread(size));
  return enough == valid.end() ? valid.back() : *enough;
}

int64_t fft::suggestBatch(int64_t size, int64_t perItem) {
  int64_t stride = getStride(size, perItem);
  return std::max<int64_t>(1,
                           std::min(kSuggestedItems / stride,
                                    kSuggestedElements / (stride * perItem)));
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// The real side of a real transform.
static Signal getSamples(const Plan &plan) {
  if (plan.isFolded())
    return {false, plan.size / 2, (plan.elementsPerThread + 1) / 2};
  return {true, plan.size, plan.elementsPerThread};
}

static Signal getSpectrum(const Plan &plan) {
  if (plan.kind == Kind::C2C || plan.layout == ComplexLayout::Full)
    return {false, plan.size, plan.elementsPerThread};
  if (plan.layout == ComplexLayout::Packed)
    return {false, plan.size / 2, (plan.elementsPerThread + 1) / 2};
  return {false, plan.size / 2 + 1, plan.elementsPerThread / 2 + 1};
}

Signal Plan::getInput() const {
  return kind == Kind::R2C ? getSamples(*this) : getSpectrum(*this);
}

Signal Plan::getOutput() const {
  return kind == Kind::C2R ? getSamples(*this) : getSpectrum(*this);
}

int64_t Plan::getStride() const {
  return fft::getStride(size, elementsPerThread);
}

int64_t Plan::getStorageSize() const {
  return std::max(getInput().perItem, getOutput().perItem);
}

int64_t Plan::getScratchSize() const {
  if (!needsBluestein(size))
    return size;
  int64_t affordable = kPortableGroupBytes / getValueBytes() / fftsPerBlock;
  return std::max(size, std::min(getPaddedLength(getCoreLength()), affordable));
}
