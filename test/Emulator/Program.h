//===- Program.h - PTX, ready to be run -------------------------*- C++ -*-===//
//
// Each instruction is decoded once, into a closure that acts on a work item.
// Every register has 64 bits, of which an instruction reads those of its type.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EMULATOR_PROGRAM_H
#define KIN_EMULATOR_PROGRAM_H

#include "Memory.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <array>
#include <deque>
#include <functional>
#include <optional>

namespace kin::emulator {
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

struct Item;

/// The registers that every function starts with. Each of the last four has
/// one for x, y and z.
enum Register : unsigned {
  kZero,
  kSink,
  /// The address of the call's parameters and private arrays.
  kFrame,
  kLane,
  kItemId,
  kGroupSize = kItemId + 3,
  kGroupId = kGroupSize + 3,
  kGroupCount = kGroupId + 3,
  kFirstDeclared = kGroupCount + 3
};

/// A register plus a number. That covers constants, variables and addresses.
struct Operand {
  unsigned base = kZero;
  uint64_t offset = 0;
  /// For a predicate.
  bool isNegated = false;
};

/// The items that run an instruction together, by their place in the warp or
/// the group. One that takes no part is null.
using Team = ArrayRef<Item *>;

struct Instruction {
  enum Scope { Alone, Warp, Group };

  std::function<void(Item &)> run;
  Scope scope = Alone;
  /// Takes the place of `run` unless the scope is `Alone`.
  std::function<void(Team)> runTogether = nullptr;
  /// The lanes that must take part, unless they have exited.
  Operand members = {};
  Operand guard = {kZero, 1};
  /// The source, for messages.
  StringRef text = {};
};

/// A variable in a call's frame.
struct Parameter {
  uint64_t offset, size;
};

struct Function {
  std::string name;
  bool isKernel = false;
  SmallVector<Parameter> parameters;
  Parameter result = {0, 0};
  /// Empty if it is only declared.
  std::vector<Instruction> body;
  /// The instructions that each label names: one, or a table for `brx`.
  std::vector<SmallVector<unsigned, 1>> labels;
  unsigned numRegisters = kFirstDeclared;
  uint64_t frameBytes = 0;
  /// The group's variables and the functions that it names, by number.
  llvm::SetVector<unsigned> shared, callees;
  unsigned maxGroupItems = 1024;
  std::optional<std::array<unsigned, 3>> requiredGroupSize;
};

struct Program {
  /// An error names the first thing that the device does not know.
  static llvm::Expected<std::unique_ptr<Program>> parse(StringRef ptx,
                                                        GlobalMemory &memory);

  /// The group memory that `kernel` and its callees declare.
  uint64_t countSharedBytes(const Function &kernel) const;

  std::string text;
  std::deque<Function> functions;
  std::vector<uint64_t> sharedSizes = std::vector<uint64_t>(kDynamicShared + 1);
};

} // namespace kin::emulator

#endif // KIN_EMULATOR_PROGRAM_H
