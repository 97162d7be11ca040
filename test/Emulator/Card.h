//===- Card.h - A test device, behind a stand-in ----------------*- C++ -*-===//
//
// Both stand-ins read these variables:
//
//   FAKE_GPU_FAIL       "<function>:<status>", which fails every call of it
//   FAKE_GPU_MEGABYTES  the memory of each card
//   FAKE_GPU_TRACE      a file that gets a line for each load and launch
//   FAKE_GPU_EDIT       "<regex>=<replacement>", to plant a fault in each line
//                       of code that matches
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EMULATOR_CARD_H
#define KIN_EMULATOR_CARD_H

#include "Program.h"
#include "llvm/ADT/DenseMap.h"

#include <mutex>

/// Ends the process if a call breaks a rule of the vendor's API.
#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0                                                       \
               : kin::emulator::reportBrokenRule(__func__, #condition))

namespace kin::emulator {

[[noreturn]] void reportBrokenRule(const char *function, const char *rule);

/// An environment variable, or "".
StringRef getSetting(const char *name);
/// The items of a variable that holds a list with commas.
SmallVector<StringRef> getList(const char *name);
unsigned getNumber(const char *name, unsigned otherwise);

/// The status that `FAKE_GPU_FAIL` gives `function`, or 0.
int getInjectedStatus(StringRef function);

/// Adds a line to the file that `FAKE_GPU_TRACE` names.
void trace(const llvm::Twine &line);

/// `ptx` as `FAKE_GPU_EDIT` changes it.
std::string plantFault(StringRef ptx);

/// Every call of a stand-in holds it.
std::unique_lock<std::mutex> lockCards();

struct Kernel {
  const Program &program;
  const Function &function;
};

/// It is as late as the rules allow: queued work happens only when the card is
/// waited for.
class Card {
public:
  Card(StringRef chip, unsigned warpSize) : chip(chip), warpSize(warpSize) {}

  static uint64_t getMemoryBytes();
  /// Returns 0 if there is no room.
  uint64_t allocate(uint64_t bytes);
  void release(uint64_t address);
  /// The memory behind a range of one of this card's blocks.
  void *follow(uint64_t address, uint64_t bytes);
  bool owns(uint64_t address) const {
    return blocks.contains(GlobalMemory::getBlock(address));
  }
  size_t countBlocks() const { return blocks.size(); }

  /// Programs and kernels live as long as the card.
  llvm::Expected<const Program *> load(StringRef ptx);
  /// Null if there is no such kernel.
  const Kernel *find(const Program &program, StringRef symbol);

  void enqueue(std::function<void()> work) { queue.push_back(std::move(work)); }
  void enqueueCopy(void *to, const void *from, size_t bytes);
  /// It reads `parameters` at once, each with the size that the code gives it.
  void enqueueLaunch(const Kernel &kernel, std::array<unsigned, 3> groups,
                     std::array<unsigned, 3> groupSize, unsigned groupBytes,
                     void **parameters);
  /// Returns false, and says why on standard error, once a kernel has faulted.
  bool wait();

  const std::string chip;

private:
  unsigned warpSize;
  uint64_t bytesUsed = 0;
  llvm::DenseMap<uint64_t, uint64_t> blocks;
  std::vector<std::unique_ptr<Program>> programs;
  std::deque<Kernel> kernels;
  std::vector<std::function<void()>> queue;
  std::string fault;
};

} // namespace kin::emulator

#endif // KIN_EMULATOR_CARD_H
