//===- Card.cpp - A test device, behind a stand-in ------------------------===//

#include "Card.h"

#include "Item.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <cstring>
#include <fstream>

using namespace kin::emulator;

/// Never destroyed, since a program may free its arrays as it exits.
static GlobalMemory &memory = *new GlobalMemory;

void kin::emulator::reportBrokenRule(const char *function, const char *rule) {
  llvm::errs() << "stand-in: " << function << " breaks the rule " << rule
               << "\n";
  std::abort();
}

StringRef kin::emulator::getSetting(const char *name) {
  return std::getenv(name);
}

SmallVector<StringRef> kin::emulator::getList(const char *name) {
  SmallVector<StringRef> items;
  llvm::SplitString(getSetting(name), items, ",");
  return items;
}

unsigned kin::emulator::getNumber(const char *name, unsigned otherwise) {
  llvm::to_integer(getSetting(name), otherwise);
  return otherwise;
}

int kin::emulator::getInjectedStatus(StringRef function) {
  auto [name, number] = getSetting("FAKE_GPU_FAIL").split(':');
  int status = 0;
  return name == function && llvm::to_integer(number, status) ? status : 0;
}

void kin::emulator::trace(const llvm::Twine &line) {
  if (const char *path = std::getenv("FAKE_GPU_TRACE"))
    std::ofstream(path, std::ios::app) << line.str() << "\n";
}

std::unique_lock<std::mutex> kin::emulator::lockCards() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

uint64_t Card::getMemoryBytes() {
  return uint64_t(getNumber("FAKE_GPU_MEGABYTES", 4096)) << 20;
}

uint64_t Card::allocate(uint64_t bytes) {
  REQUIRE(bytes > 0);
  if (bytes > getMemoryBytes() - bytesUsed)
    return 0;
  uint64_t address = memory.allocate(bytes);
  bytesUsed += blocks[address] = bytes;
  return address;
}

void Card::release(uint64_t address) {
  REQUIRE(blocks.contains(address));
  bytesUsed -= blocks[address];
  blocks.erase(address);
  memory.release(address);
}

void *Card::follow(uint64_t address, uint64_t bytes) {
  uint64_t start = GlobalMemory::getBlock(address);
  REQUIRE(blocks.contains(start) && address - start + bytes <= blocks[start]);
  return memory.find(address, bytes);
}

std::string kin::emulator::plantFault(StringRef ptx) {
  auto [pattern, replacement] = getSetting("FAKE_GPU_EDIT").split('=');
  if (pattern.empty())
    return ptx.str();
  llvm::Regex regex(pattern);
  std::string edited;
  for (StringRef line : llvm::split(ptx, '\n'))
    edited += regex.sub(replacement, line) + "\n";
  return edited;
}

llvm::Expected<const Program *> Card::load(StringRef ptx) {
  if (llvm::Error error =
          Program::parse(ptx, memory).moveInto(programs.emplace_back()))
    return error;
  return programs.back().get();
}

const Kernel *Card::find(const Program &program, StringRef symbol) {
  for (const Function &function : program.functions)
    if (function.isKernel && function.name == symbol)
      return &kernels.emplace_back(Kernel{program, function});
  return nullptr;
}

void Card::enqueueCopy(void *to, const void *from, size_t bytes) {
  enqueue([=] { std::memcpy(to, from, bytes); });
}

/// What version 5 of AMD's code objects finds behind `implicitarg.ptr`.
static uint64_t writeImplicitArguments(const Launch &launch) {
  struct {
    std::array<uint32_t, 3> groups;
    std::array<uint16_t, 3> groupSize;
    /// No group is partial, and the range starts at 0.
    uint8_t zeros[46];
    uint16_t rank;
  } arguments = {launch.groups, {}, {}, 3};
  llvm::copy(launch.groupSize, arguments.groupSize.begin());
  uint64_t address = memory.allocate(sizeof arguments);
  std::memcpy(memory.find(address, sizeof arguments), &arguments,
              sizeof arguments);
  return address;
}

void Card::enqueueLaunch(const Kernel &kernel, std::array<unsigned, 3> groups,
                         std::array<unsigned, 3> groupSize, unsigned groupBytes,
                         void **parameters) {
  const Function &function = kernel.function;
  REQUIRE(!llvm::is_contained(groups, 0) && !llvm::is_contained(groupSize, 0));
  REQUIRE(groupSize[0] * groupSize[1] * groupSize[2] <= function.maxGroupItems);
  REQUIRE(function.requiredGroupSize.value_or(groupSize) == groupSize);
  std::string line = llvm::formatv(
      "launch {0} groups({1}) size({2}) bytes({3}):", function.name,
      llvm::iterator_range(groups), llvm::iterator_range(groupSize),
      groupBytes);
  Bytes frame;
  for (auto [offset, size] : function.parameters) {
    frame.resize(offset + size);
    std::memcpy(&frame[offset], *parameters++, size);
    uint64_t value = 0;
    std::memcpy(&value, &frame[offset], std::min(size, sizeof value));
    line += owns(value) ? " address"
                        : " " + llvm::utohexstr(value, /*LowerCase=*/true);
  }
  trace(line);
  enqueue([=, this, &kernel] {
    Launch launch{kernel.program, memory,     groups,
                  groupSize,      groupBytes, warpSize};
    launch.implicitArguments = writeImplicitArguments(launch);
    runKernel(launch, kernel.function, frame);
    memory.release(launch.implicitArguments);
    fault = launch.fault;
    if (!fault.empty())
      llvm::errs() << "stand-in: " << fault << "\n";
  });
}

bool Card::wait() {
  for (const std::function<void()> &work : std::exchange(queue, {}))
    if (fault.empty())
      work();
  return fault.empty();
}
