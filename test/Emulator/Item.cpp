//===- Item.cpp - Calls and accesses of a work item -----------------------===//

#include "Item.h"

#include "llvm/Support/FormatVariadic.h"

using namespace kin::emulator;

/// More than any card's stack, so only runaway recursion meets it.
static constexpr size_t kMaxCallDepth = 1 << 14;

void Item::enter(const Function &callee) {
  size_t first = allRegisters.size();
  allRegisters.resize(first + callee.numRegisters, kGarbage);
  registers = &allRegisters[first];
  // The ids are the same in every call.
  if (first)
    std::copy_n(allRegisters.begin(), kFirstDeclared, registers);
  registers[kZero] = 0;
  registers[kFrame] = llvm::alignTo(stack.size() + 1, 64);
  stack.resize(registers[kFrame] + callee.frameBytes,
               static_cast<uint8_t>(kGarbage));
  function = &callee;
  next = callee.body.data();
}

void Item::start(const Function &kernel) {
  allRegisters.clear();
  stack.clear();
  callers.clear();
  state = Running;
  enter(kernel);
}

void Item::call(const Function &callee, ArrayRef<Operand> arguments,
                const Operand &result) {
  if (callee.body.empty())
    return fail("a call of a function that is not defined");
  if (callers.size() == kMaxCallDepth)
    return fail("a stack overflow");
  SmallVector<uint64_t> sources;
  for (const Operand &argument : arguments)
    sources.push_back(get(argument));
  callers.push_back(
      {function, next, size_t(registers - allRegisters.data()), get(result)});
  enter(callee);
  for (auto [source, parameter] : llvm::zip_equal(sources, callee.parameters))
    std::copy_n(&stack[source], parameter.size,
                &stack[registers[kFrame] + parameter.offset]);
}

void Item::leave() {
  if (callers.empty()) {
    state = Exited;
    return;
  }
  Caller caller = callers.back();
  callers.pop_back();
  std::copy_n(stack.data() + registers[kFrame] + function->result.offset,
              function->result.size, stack.data() + caller.result);
  function = caller.function;
  next = caller.next;
  allRegisters.resize(caller.firstRegister + function->numRegisters);
  registers = &allRegisters[caller.firstRegister];
  stack.resize(registers[kFrame] + function->frameBytes);
}

static uint8_t *findShared(Launch &launch, uint32_t address, uint64_t size) {
  unsigned number = address / kSharedStride;
  if (number >= launch.shared.size())
    return nullptr;
  Bytes &variable = launch.shared[number];
  if (variable.empty())
    variable = makeGarbage(llvm::alignTo(
        number == kDynamicShared ? launch.dynamicSharedBytes
                                 : launch.program.sharedSizes[number],
        4));
  return slice(variable, address % kSharedStride, size);
}

uint8_t *Item::access(Space space, uint64_t address, uint64_t size) {
  if (space == Space::Generic)
    space = address >> 32 == kSharedWindow >> 32  ? Space::Shared
            : address >> 32 == kLocalWindow >> 32 ? Space::Local
                                                  : Space::Global;
  uint8_t *bytes = space == Space::Global ? launch->memory.find(address, size)
                   : space == Space::Shared
                       ? findShared(*launch, address, size)
                       : slice(stack, uint32_t(address), size);
  if (bytes && address % size == 0)
    return bytes;
  fail(llvm::formatv("{0} access of {1} bytes at {2:x}",
                     bytes ? "a misaligned" : "an illegal", size, address));
  return nullptr;
}

void Item::fail(const llvm::Twine &problem) {
  state = Exited;
  if (launch->fault.empty())
    launch->fault = llvm::formatv(
        "{0} in {1}, by item ({2:$[, ]}) of group ({3:$[, ]}): {4}",
        problem.str(), function->name,
        llvm::make_range(registers + kItemId, registers + kItemId + 3),
        llvm::make_range(registers + kGroupId, registers + kGroupId + 3),
        next[-1].text);
}
