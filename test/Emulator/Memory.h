//===- Memory.h - The test device's memory ----------------------*- C++ -*-===//

#ifndef KIN_EMULATOR_MEMORY_H
#define KIN_EMULATOR_MEMORY_H

#include <cstdint>
#include <vector>

namespace kin::emulator {

using Bytes = std::vector<uint8_t>;

/// What new memory holds, and what a lane that takes no part hands out.
inline constexpr uint64_t kGarbage = 0xCDCDCDCDCDCDCDCD;

inline Bytes makeGarbage(uint64_t size) {
  return Bytes(size, static_cast<uint8_t>(kGarbage));
}

/// The `size` bytes at `offset`; null unless `block` has them all.
inline uint8_t *slice(Bytes &block, uint64_t offset, uint64_t size) {
  return offset <= block.size() && size <= block.size() - offset
             ? block.data() + offset
             : nullptr;
}

/// An address is a block's number and an offset, so an access that strays from
/// its block, or comes after its end, lands in no other. The host cannot follow
/// one.
class GlobalMemory {
public:
  static constexpr uint64_t kWindow = uint64_t(1) << 62;

  uint64_t allocate(uint64_t size) {
    // An atomic on a byte works on the word that holds it.
    blocks.push_back(makeGarbage((size + 3) / 4 * 4));
    return kWindow + ((blocks.size() - 1) << kOffsetBits);
  }

  void release(uint64_t block) {
    blocks[(block - kWindow) / kStride] = Bytes();
  }

  /// Where the block that may hold `address` starts.
  static uint64_t getBlock(uint64_t address) {
    return address / kStride * kStride;
  }

  uint8_t *find(uint64_t address, uint64_t size) {
    uint64_t number = (address - kWindow) / kStride;
    return number < blocks.size()
               ? slice(blocks[number], address % kStride, size)
               : nullptr;
  }

private:
  static constexpr unsigned kOffsetBits = 36;
  static constexpr uint64_t kStride = uint64_t(1) << kOffsetBits;

  std::vector<Bytes> blocks;
};

/// The group's variable number `n` starts at `n * kSharedStride`, for the same
/// reason. Number 1 is the memory that a launch adds.
inline constexpr uint64_t kSharedStride = 1 << 19;
inline constexpr unsigned kDynamicShared = 1;

/// Where a generic address sees group memory, and the item's own.
inline constexpr uint64_t kSharedWindow = uint64_t(1) << 40;
inline constexpr uint64_t kLocalWindow = uint64_t(2) << 40;

} // namespace kin::emulator

#endif // KIN_EMULATOR_MEMORY_H
