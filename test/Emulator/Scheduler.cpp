//===- Scheduler.cpp - Runs the items of a launch -------------------------===//
//
// A group's items take turns on one thread, and each runs until it must wait
// for others. That is as far from lockstep as a card may go, so a missing
// barrier shows. Between barriers the turns go forwards or backwards.
//
//===----------------------------------------------------------------------===//

#include "Item.h"

using namespace kin::emulator;

static void runAlone(Item &item) {
  if (item.state == Item::Paused)
    item.state = Item::Running;
  while (item.state == Item::Running) {
    const Instruction &instruction = *item.next++;
    if (!(item.get(instruction.guard) & 1))
      continue;
    if (instruction.scope == Instruction::Alone)
      instruction.run(item);
    else
      item.state = Item::Waiting;
  }
}

/// The instruction that `item` waits at, if it has this scope.
static const Instruction *getAwaited(const Item &item,
                                     Instruction::Scope scope) {
  return item.state == Item::Waiting && item.next[-1].scope == scope
             ? item.next - 1
             : nullptr;
}

/// Runs `instruction` for those of `items` that wait at it, unless one that
/// must take part is elsewhere.
static bool runTogether(llvm::MutableArrayRef<Item> items,
                        const Instruction &instruction) {
  SmallVector<Item *, 64> team;
  uint32_t members = 0;
  for (Item &item : items) {
    bool hasArrived = getAwaited(item, instruction.scope) == &instruction;
    team.push_back(hasArrived ? &item : nullptr);
    members |= hasArrived ? item.get(instruction.members) : 0;
  }
  for (auto [place, item] : llvm::enumerate(items)) {
    bool isNeeded =
        instruction.scope == Instruction::Group ||
        (uint64_t(members) >> place & 1 && item.state != Item::Exited);
    if (isNeeded && !team[place])
      return false;
  }
  instruction.runTogether(team);
  for (Item *item : team)
    if (item)
      item->state = Item::Running;
  return true;
}

/// Runs a warp as far as it gets alone. Returns whether an item has paused.
static bool runWarp(llvm::MutableArrayRef<Item> warp, bool isBackwards) {
  for (;;) {
    SmallVector<const Instruction *, 64> awaited;
    bool hasPaused = false;
    for (size_t i = 0; i < warp.size(); ++i) {
      Item &item = warp[isBackwards ? warp.size() - 1 - i : i];
      runAlone(item);
      hasPaused |= item.state == Item::Paused;
      if (const Instruction *instruction = getAwaited(item, Instruction::Warp))
        awaited.push_back(instruction);
    }
    if (hasPaused)
      return true;
    // Lanes that have parted meet again when those that are behind go first.
    llvm::sort(awaited);
    if (llvm::none_of(awaited, [&](const Instruction *instruction) {
          return runTogether(warp, *instruction);
        }))
      return false;
  }
}

static void runGroup(Launch &launch, llvm::MutableArrayRef<Item> items,
                     uint64_t &numRounds) {
  size_t numWarps = llvm::divideCeil(items.size(), launch.warpSize);
  while (launch.fault.empty()) {
    // Not every second round, which a loop with two barriers would keep step
    // with.
    bool isBackwards = llvm::popcount(++numRounds) % 2;
    bool hasPaused = false;
    for (size_t i = 0; i < numWarps; ++i) {
      size_t first = (isBackwards ? numWarps - 1 - i : i) * launch.warpSize;
      hasPaused |= runWarp(items.drop_front(first).take_front(launch.warpSize),
                           isBackwards);
    }
    if (hasPaused)
      continue;
    Item *waiting = llvm::find_if(
        items, [](const Item &item) { return item.state == Item::Waiting; });
    if (waiting == items.end())
      return;
    const Instruction *barrier = getAwaited(*waiting, Instruction::Group);
    if (!barrier || !runTogether(items, *barrier))
      waiting->fail("a wait for items that never come");
  }
}

/// Sets the three registers from `first` on to the coordinates of `index`.
static void setPosition(Item &item, Register first, uint64_t index,
                        const std::array<unsigned, 3> &sizes) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    item.registers[first + axis] = index % sizes[axis];
    item.registers[first + 3 + axis] = sizes[axis];
    index /= sizes[axis];
  }
}

void kin::emulator::runKernel(Launch &launch, const Function &kernel,
                              ArrayRef<uint8_t> frame) {
  static uint64_t numRounds = 0;
  auto count = [](const std::array<unsigned, 3> &sizes) {
    return uint64_t(sizes[0]) * sizes[1] * sizes[2];
  };
  std::vector<Item> items(count(launch.groupSize));
  // The last group is first, since nothing may count on their order either.
  for (uint64_t group = count(launch.groups);
       group-- && launch.fault.empty();) {
    launch.shared.assign(launch.program.sharedSizes.size(), {});
    for (auto [index, item] : llvm::enumerate(items)) {
      item.launch = &launch;
      item.start(kernel);
      item.registers[kLane] = index % launch.warpSize;
      setPosition(item, kItemId, index, launch.groupSize);
      setPosition(item, kGroupId, group, launch.groups);
      llvm::copy(frame, item.stack.data() + item.registers[kFrame]);
    }
    runGroup(launch, items, numRounds);
  }
}
