//===- StackChecks.cpp - An error in place of a stack overflow ------------===//
//
// The stack pointer is compared with the runtime's limit in three places:
//
// - on entry to a function of each cycle of calls;
// - before a frame that, with its callees' down to their own checks, is larger
//   than a page;
// - before an `alloca` whose size is dynamic, or that is in a loop.
//
// Other code has no check. What it takes fits in the room beneath the limit.
//
// A frame is made before a function's first instruction, so the check of a
// large one is in a wrapper:
//
//   llvm.func @f() {            llvm.func @f() {
//     llvm.alloca ...             kin.check out_of_memory ...
//   }                     ->      llvm.call @f.frame()
//                               }
//                               llvm.func @f.frame() no_inline {
//                                 llvm.alloca ...
//                               }
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToLLVM/HostFailures.h"

#include "Codegen/Pointers.h"
#include "Conversion/KinToLLVM/LLVMFunctions.h"
#include "kin/Dialect/Kin.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-host-to-llvm"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumStackChecks, "Checks of the stack on entry to a function");

static constexpr uint64_t kMaxUncheckedBytes = 4096;
/// Every call counts for this much, so that a long chain of them is checked
/// too.
static constexpr uint64_t kCallBytes = 16;
/// More than any stack has, and few enough that a sum cannot overflow.
static constexpr uint64_t kMaxBytes = uint64_t{1} << 60;

namespace {
/// A function with a body, in the graph of calls.
struct FunctionNode {
  LLVM::LLVMFuncOp function;
  /// What it calls or takes the address of, and the op that does so.
  SmallVector<FunctionNode *> callees;
  SmallVector<Operation *> uses;
  SmallVector<LLVM::AllocaOp> allocas;
  /// A call that closes a cycle, if this function has that cycle's check.
  Operation *recursiveCall = nullptr;
  /// The stack that a call of it may use before any check, once that is known.
  std::optional<uint64_t> uncheckedBytes;
};
} // namespace

template <>
struct llvm::GraphTraits<FunctionNode *> {
  using NodeRef = FunctionNode *;
  using ChildIteratorType = FunctionNode **;
  static FunctionNode *getEntryNode(FunctionNode *node) { return node; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
  static FunctionNode **child_begin(FunctionNode *node) {
    return node->callees.begin();
  }
  static FunctionNode **child_end(FunctionNode *node) {
    return node->callees.end();
  }
  // NOLINTEND(readability-identifier-naming)
};

namespace {
class StackChecker {
public:
  StackChecker(ModuleOp module, RuntimeSymbols &symbols);
  DenseSet<Operation *> run();

private:
  void collectUses(FunctionNode &node);
  void checkFunction(FunctionNode &node);
  uint64_t getElementSize(LLVM::AllocaOp alloca) const;
  Value getRoom(Emitter &b);
  void checkAlloca(LLVM::AllocaOp alloca, uint64_t reservedBytes);
  void checkEntry(Emitter &b, FunctionNode &node, uint64_t bytes);

  RuntimeSymbols &symbols;
  DataLayout layout;
  llvm::MapVector<StringRef, FunctionNode> nodes;
};
} // namespace

StackChecker::StackChecker(ModuleOp module, RuntimeSymbols &symbols)
    : symbols(symbols), layout(module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal())
      nodes[function.getName()].function = function;
  for (auto &[name, node] : nodes)
    collectUses(node);
}

void StackChecker::collectUses(FunctionNode &node) {
  auto addUse = [&](Operation *use, StringRef name) {
    if (auto *callee = nodes.find(name); callee != nodes.end()) {
      node.callees.push_back(&callee->second);
      node.uses.push_back(use);
    }
  };
  for (Operation &op : node.function.getOps()) {
    if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
      node.allocas.push_back(alloca);
    // The runtime calls the bodies of parallel ops by their address.
    if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      addUse(address, address.getGlobalName());
    auto call = dyn_cast<LLVM::CallOp>(op);
    if (call && call.getCallee())
      addUse(call, *call.getCallee());
    else if (call)
      node.recursiveCall = call;
  }
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

/// The bytes that are left above the limit, which may be negative.
Value StackChecker::getRoom(Emitter &b) {
  Type i64 = b.getI64Type();
  Value limit = getThreadConstant(b, symbols, kStackLimitName, i64);
  Value top = LLVM::StackSaveOp::create(b, getPointerType(b));
  return LLVM::SubOp::create(b, LLVM::PtrToIntOp::create(b, i64, top), limit);
}

static Value clampToZero(Emitter &b, Value value) {
  return LLVM::SMaxOp::create(b, value, getLLVMConstant(b, 0));
}

static void checkStackAllocation(Emitter &b, Value fits, Value bytes,
                                 Value room) {
  CheckOp::create(b, ErrorCode::OutOfMemory, fits,
                  "stack overflow: cannot allocate {0} bytes on a stack that "
                  "has room for {1}",
                  ValueRange{bytes, room});
}

uint64_t StackChecker::getElementSize(LLVM::AllocaOp alloca) const {
  Type type = alloca.getElemType();
  return std::clamp<uint64_t>(
      llvm::alignTo(layout.getTypeSize(type).getKnownMinValue(),
                    layout.getTypeABIAlignment(type)),
      1, kMaxBytes);
}

void StackChecker::checkAlloca(LLVM::AllocaOp alloca, uint64_t reservedBytes) {
  Emitter b(alloca);
  Value count = alloca.getArraySize();
  if (unsigned width = count.getType().getIntOrFloatBitWidth(); width < 64)
    count = LLVM::ZExtOp::create(b, b.getI64Type(), count);
  else if (width > 64)
    count = LLVM::TruncOp::create(b, b.getI64Type(), count);
  Value reserved =
      getLLVMConstant(b, reservedBytes + alloca.getAlignment().value_or(0));
  Value room = clampToZero(b, LLVM::SubOp::create(b, getRoom(b), reserved));
  // A product could wrap around.
  Value size = getLLVMConstant(b, getElementSize(alloca));
  Value fits = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ule, count,
                                    LLVM::UDivOp::create(b, room, size));
  checkStackAllocation(b, fits, LLVM::MulOp::create(b, count, size), room);
}

void StackChecker::checkEntry(Emitter &b, FunctionNode &node, uint64_t bytes) {
  ++NumStackChecks;
  LLVM_DEBUG(llvm::dbgs() << "@" << node.function.getName() << " checks for "
                          << bytes << " bytes of stack\n");
  Value room = getRoom(b), needed = getLLVMConstant(b, bytes);
  Value fits = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::sge, room, needed);
  if (node.recursiveCall && bytes <= kMaxUncheckedBytes)
    CheckOp::create(b, node.recursiveCall->getLoc(), ErrorCode::OutOfMemory,
                    fits, "stack overflow: a recursion is too deep",
                    ValueRange());
  else
    checkStackAllocation(b, fits, needed, clampToZero(b, room));
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

static std::optional<uint64_t> getStaticCount(LLVM::AllocaOp alloca) {
  APInt count;
  if (!matchPattern(alloca.getArraySize(), m_ConstantInt(&count)))
    return std::nullopt;
  return count.getLimitedValue();
}

static DenseSet<Block *> findBlocksInLoops(LLVM::LLVMFuncOp function) {
  DenseSet<Block *> blocks;
  for (auto cycle = llvm::scc_begin(&function.front()); !cycle.isAtEnd();
       ++cycle)
    if (cycle.hasCycle())
      blocks.insert_range(*cycle);
  return blocks;
}

/// A check ends its block, and LLVM keeps in registers only what the first
/// block allocates. Leaves `b` after those allocations.
static void hoistFrame(Emitter &b, FunctionNode &node) {
  Block *entry = &node.function.front();
  b.setInsertionPointToStart(entry);
  for (LLVM::AllocaOp alloca : node.allocas) {
    if (alloca->getBlock() != entry || !getStaticCount(alloca))
      continue;
    Operation *count = b.clone(*alloca.getArraySize().getDefiningOp());
    alloca.getArraySizeMutable().assign(count->getResult(0));
    alloca->moveAfter(count);
  }
}

/// The callees of `node` have been checked, except those that close a cycle.
void StackChecker::checkFunction(FunctionNode &node) {
  uint64_t calleeBytes = 0;
  for (auto [callee, use] : llvm::zip_equal(node.callees, node.uses)) {
    calleeBytes = std::max(calleeBytes, callee->uncheckedBytes.value_or(0));
    if (!callee->uncheckedBytes && !callee->recursiveCall)
      callee->recursiveCall = use;
  }

  DenseSet<Block *> loops;
  if (!node.allocas.empty())
    loops = findBlocksInLoops(node.function);
  uint64_t bytes = calleeBytes + kCallBytes, largest = 0;
  Location location = node.function.getLoc();
  for (LLVM::AllocaOp alloca : node.allocas) {
    std::optional<uint64_t> count = getStaticCount(alloca);
    if (!count || loops.contains(alloca->getBlock())) {
      checkAlloca(alloca, calleeBytes);
      continue;
    }
    uint64_t own = llvm::SaturatingMultiplyAdd<uint64_t>(
        *count, getElementSize(alloca), alloca.getAlignment().value_or(0));
    bytes = std::min(llvm::SaturatingAdd(bytes, own), kMaxBytes);
    if (own > largest) {
      largest = own;
      location = alloca.getLoc();
    }
  }

  bool isLarge = bytes > kMaxUncheckedBytes;
  node.uncheckedBytes = isLarge || node.recursiveCall ? 0 : bytes;
  if (isLarge && !node.function.isVarArg()) {
    LLVM::LLVMFuncOp inner =
        wrapBody(node.function, symbols, ".frame", [&](Emitter &b) {
          b.setLoc(location);
          checkEntry(b, node, bytes);
          return Values();
        });
    inner.setAlwaysInline(false);
    inner.setNoInline(true);
  } else if (isLarge || node.recursiveCall) {
    Emitter b(node.function);
    hoistFrame(b, node);
    checkEntry(b, node, bytes);
  }
}

DenseSet<Operation *> StackChecker::run() {
  FunctionNode root;
  for (auto &[name, node] : nodes)
    root.callees.push_back(&node);
  DenseSet<Operation *> recursive;
  for (auto cycle = llvm::scc_begin(&root); !cycle.isAtEnd(); ++cycle) {
    for (FunctionNode *node : *cycle) {
      if (node == &root)
        continue;
      checkFunction(*node);
      if (cycle.hasCycle())
        recursive.insert(node->function);
    }
  }
  return recursive;
}

DenseSet<Operation *> kin::insertStackChecks(ModuleOp module,
                                             RuntimeSymbols &symbols) {
  return StackChecker(module, symbols).run();
}
