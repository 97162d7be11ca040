//===- Item.h - A work item's state -----------------------------*- C++ -*-===//

#ifndef KIN_EMULATOR_ITEM_H
#define KIN_EMULATOR_ITEM_H

#include "Program.h"

namespace kin::emulator {

enum class Space { Generic, Global, Shared, Local };

/// What the items of a launch have in common.
struct Launch {
  const Program &program;
  GlobalMemory &memory;
  std::array<unsigned, 3> groups, groupSize;
  uint64_t dynamicSharedBytes;
  unsigned warpSize;

  /// The variables of the group that is running. Each is made on first use.
  std::vector<Bytes> shared = {};
  /// The address of what HIP tells a kernel of its launch.
  uint64_t implicitArguments = 0;
  /// Counts the points at which an item might give way.
  uint64_t numPauses = 0;
  /// The first thing that went wrong, which ends the launch.
  std::string fault = {};
};

struct Item {
  enum State { Running, Paused, Waiting, Exited };

  /// What a call must restore.
  struct Caller {
    const Function *function;
    const Instruction *next;
    size_t firstRegister;
    /// Where the result goes.
    uint64_t result;
  };

  uint64_t get(const Operand &operand) const {
    return (registers[operand.base] + operand.offset) ^ operand.isNegated;
  }
  void set(const Operand &operand, uint64_t value) {
    registers[operand.base] = value;
  }

  /// Starts `kernel`. The caller then sets its ids and its parameters.
  void start(const Function &kernel);
  void call(const Function &callee, ArrayRef<Operand> arguments,
            const Operand &result);
  void leave();
  void jump(unsigned position) { next = &function->body[position]; }

  /// Returns null, after a fault, unless the access is in bounds and aligned.
  uint8_t *access(Space space, uint64_t address, uint64_t size);

  /// Now and then lets the other items run, so that a compare-and-swap can
  /// fail, and a loop that waits for another item can end.
  void mayPause() {
    if (++launch->numPauses % 7 == 0 && state == Running)
      state = Paused;
  }

  /// Ends the launch, and blames the instruction before `next`.
  void fail(const llvm::Twine &problem);

  Launch *launch = nullptr;
  State state = Exited;
  const Function *function = nullptr;
  const Instruction *next = nullptr;
  /// Those of the running function, at the end of `allRegisters`.
  uint64_t *registers = nullptr;
  std::vector<uint64_t> allRegisters;
  Bytes stack;
  std::vector<Caller> callers;
  /// Of `add.cc` and its like.
  bool carry = false;

private:
  void enter(const Function &callee);
};

/// Runs every group of `kernel`, or stops at `launch.fault`.
void runKernel(Launch &launch, const Function &kernel, ArrayRef<uint8_t> frame);

} // namespace kin::emulator

#endif // KIN_EMULATOR_ITEM_H
