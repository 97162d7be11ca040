//===- HostFailures.cpp - Failed checks in host code ----------------------===//
//
// A failed check sets its thread's status and returns zeros. A caller tests the
// status after each call that may fail, so no signature changes:
//
//   kin.check %ok, "no"        if not ok: kin_fail("no"); return 0
//   %y = llvm.call @g()   ->   y = g()
//                              if *kin_status(): return 0
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToLLVM/HostFailures.h"

#include "Analysis/MayFail.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToLLVM/LLVMFunctions.h"
#include "kin/Dialect/Kin.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-host-to-llvm"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumStatusTests, "Host calls that are followed by a test");

/// What upstream's lowering of memrefs calls, when asked for generic functions.
static constexpr StringLiteral kUpstreamAlloc = "_mlir_memref_to_llvm_alloc";
static constexpr StringLiteral kUpstreamFree = "_mlir_memref_to_llvm_free";

/// The runtime's functions that may return with the status set.
static constexpr StringLiteral kFailingRuntimeFunctions[] = {
    "kin_device_alloc",  "kin_device_begin_call", "kin_device_constant",
    "kin_device_wait",   "kin_device_copy",       "kin_device_free",
    "kin_device_launch", "kin_device_record",     "kin_map_begin",
    "kin_parallel_for"};

namespace {
struct HostFailureLowering {
  LogicalResult run();
  void useRuntimeMemory(LLVM::CallOp call);
  void lowerCheck(CheckOp check, Block *exit);
  Value getStatusAddress(Emitter &b);
  LLVM::LLVMFuncOp passStatusDown(LLVM::LLVMFuncOp function,
                                  ArrayRef<LLVM::CallOp> selfCalls);
  LogicalResult lowerFunction(LLVM::LLVMFuncOp function);

  ModuleOp module;
  RuntimeSymbols symbols{module};
  MayFailAnalysis analysis{};
  DenseSet<Operation *> recursiveFunctions{};
  /// For a function's exit and a count, the room for that many values.
  DenseMap<std::pair<Block *, int64_t>, Value> valueArrays{};
};
} // namespace

/// The runtime tracks each block, so that a failed call can free them.
void HostFailureLowering::useRuntimeMemory(LLVM::CallOp call) {
  Emitter b(call);
  Type pointer = getPointerType(b);
  if (call.getCallee() == kUpstreamFree) {
    call.setCallee(
        declareRuntimeFunction(b, symbols, "kin_free", {}, pointer).getName());
    // Upstream casts a block into its memory space, but not back.
    call->setOperand(
        0, b.createOrFold<LLVM::AddrSpaceCastOp>(pointer, call->getOperand(0)));
  }
  if (call.getCallee() != kUpstreamAlloc)
    return;

  LLVM::LLVMFuncOp alloc =
      declareRuntimeFunction(b, symbols, "kin_alloc", pointer, b.getI64Type());
  alloc.setResultAttr(0, LLVM::LLVMDialect::getNoAliasAttrName(),
                      b.getUnitAttr());
  call.setCallee(alloc.getName());
  b.setInsertionPointAfter(call);
  Value isValid =
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, call.getResult(),
                           LLVM::ZeroOp::create(b, pointer));
  CheckOp::create(b, ErrorCode::OutOfMemory, isValid,
                  "out of memory: cannot allocate {0} bytes",
                  call.getArgOperands());
}

/// Ends the block before `next` with a branch that rarely goes to `cold`.
static void branchUnless(Value isFine, Block *cold, Operation *next) {
  Block *block = next->getBlock();
  Block *rest = block->splitBlock(next);
  Emitter b(isFine.getLoc(), block, block->end());
  LLVM::CondBrOp::create(b, isFine, rest, ValueRange(), cold, ValueRange(),
                         std::pair<uint32_t, uint32_t>(1U << 20, 1));
}

void HostFailureLowering::lowerCheck(CheckOp check, Block *exit) {
  Emitter b(check);
  Type i32 = b.getI32Type(), i64 = b.getI64Type(), pointer = getPointerType(b);
  Block *cold = b.createBlock(exit);

  auto numValues = static_cast<int64_t>(check.getValues().size());
  // The checks of a function share their room, since only one can fail.
  Value &values = valueArrays[{exit, numValues}];
  if (!values) {
    // An alloca outside the entry block would need a frame pointer.
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&exit->getParent()->front());
    values = numValues == 0
                 ? Value(LLVM::ZeroOp::create(b, pointer))
                 : LLVM::AllocaOp::create(b, pointer, i64,
                                          getLLVMConstant(b, numValues));
  }
  for (int64_t position : llvm::seq(numValues))
    storeField(b, values, check.getValues()[position], position);

  LLVM::LLVMFuncOp fail = declareRuntimeFunction(
      b, symbols, "kin_fail", {}, {i32, pointer, pointer, pointer, i64});
  Value arguments[] = {
      LLVM::ConstantOp::create(b, i32, static_cast<int64_t>(check.getCode())),
      symbols.getLocation(b), symbols.getString(b, check.getMessage()), values,
      getLLVMConstant(b, numValues)};
  LLVM::CallOp::create(b, fail, arguments);
  LLVM::BrOp::create(b, exit);
  branchUnless(check.getCondition(), cold, check);
  check.erase();
}

Value HostFailureLowering::getStatusAddress(Emitter &b) {
  return getThreadConstant(b, symbols, kStatusName, getPointerType(b));
}

/// Asking for the stack's limit and the status's address costs more than a
/// call of a small function. So the body of a recursive function moves to a new
/// one, which takes the two as its last arguments.
LLVM::LLVMFuncOp
HostFailureLowering::passStatusDown(LLVM::LLVMFuncOp function,
                                    ArrayRef<LLVM::CallOp> selfCalls) {
  LLVM::LLVMFuncOp inner =
      wrapBody(function, symbols, ".recursive", [&](Emitter &b) {
        return Values{
            getThreadConstant(b, symbols, kStackLimitName, b.getI64Type()),
            getStatusAddress(b)};
      });
  ValueRange added = inner.getArguments().take_back(2);
  for (LLVM::CallOp call : selfCalls) {
    call.setCallee(inner.getName());
    call.getCalleeOperandsMutable().append(added);
    call.removeArgAttrsAttr();
  }
  inner.walk([&](LLVM::CallOp call) {
    bool isLimit = call.getCallee() == kStackLimitName;
    if (!isLimit && call.getCallee() != kStatusName)
      return;
    call.getResult().replaceAllUsesWith(added[isLimit ? 0 : 1]);
    call.erase();
  });
  return inner;
}

/// Whether only harmless arithmetic stands between `op` and a return.
static bool isInTailPosition(Operation *op) {
  SmallPtrSet<Block *, 4> visited;
  for (Operation *next = op->getNextNode(); next;) {
    if (auto branch = dyn_cast<LLVM::BrOp>(next)) {
      if (!visited.insert(branch.getDest()).second)
        return false;
      next = &branch.getDest()->front();
      continue;
    }
    if (isa<LLVM::ReturnOp>(next))
      return true;
    if (!isPure(next) ||
        isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(next))
      return false;
    next = next->getNextNode();
  }
  return false;
}

LogicalResult HostFailureLowering::lowerFunction(LLVM::LLVMFuncOp function) {
  SmallVector<Operation *> failing;
  SmallVector<LLVM::CallOp> selfCalls;
  function.walk([&](Operation *op) {
    if (!isa<CheckOp, LLVM::CallOp>(op) || !analysis.mayFail(op))
      return;
    auto call = dyn_cast<LLVM::CallOp>(op);
    // The caller tests the status anyway. Without a test here, LLVM can turn
    // the recursion into a loop.
    if (!call || !recursiveFunctions.contains(function) ||
        !isInTailPosition(call))
      failing.push_back(op);
    if (call && call.getCallee() == function.getName())
      selfCalls.push_back(call);
  });
  if (failing.empty())
    return success();

  LLVM_DEBUG(llvm::dbgs() << "@" << function.getName() << " may fail at "
                          << failing.size() << " ops\n");
  Value statusAddress;
  if (!selfCalls.empty() && !function.isVarArg()) {
    function = passStatusDown(function, selfCalls);
    statusAddress = function.getArguments().back();
  }

  Emitter b(function);
  Block *exit = b.createBlock(&function.getBody(), function.getBody().end());
  Values zero;
  for (Type type : function.getResultTypes())
    zero.push_back(LLVM::ZeroOp::create(b, type));
  LLVM::ReturnOp::create(b, zero);

  // From the end, so that each split moves only a few ops.
  for (Operation *op : llvm::reverse(failing)) {
    if (op->getParentOp() != function)
      return emitError(op->getLoc(),
                       "a run-time error cannot return from inside '")
             << op->getParentOp()->getName() << "'";
    if (auto check = dyn_cast<CheckOp>(op)) {
      lowerCheck(check, exit);
      continue;
    }
    ++NumStatusTests;
    if (!statusAddress) {
      Emitter top(function.getLoc(), &function.front(),
                  function.front().begin());
      statusAddress = getStatusAddress(top);
    }
    Operation *next = op->getNextNode();
    b.setInsertionPoint(next);
    b.setLoc(op->getLoc());
    Value status = LLVM::LoadOp::create(b, b.getI32Type(), statusAddress);
    Value isFine =
        LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, status,
                             LLVM::ZeroOp::create(b, b.getI32Type()));
    branchUnless(isFine, exit, next);
  }
  return success();
}

LogicalResult HostFailureLowering::run() {
  recursiveFunctions = insertStackChecks(module, symbols);
  auto functions = llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>());
  for (StringRef name : kFailingRuntimeFunctions)
    analysis.markFailing(StringAttr::get(module.getContext(), name));
  for (LLVM::LLVMFuncOp function : functions) {
    function.walk([&](LLVM::CallOp call) { useRuntimeMemory(call); });
    analysis.addFunction(function);
  }
  for (LLVM::LLVMFuncOp function : functions)
    if (failed(lowerFunction(function)))
      return failure();
  for (StringRef name : {kUpstreamAlloc, kUpstreamFree})
    if (Operation *declaration = symbols.getTable().lookup(name))
      symbols.getTable().erase(declaration);
  return success();
}

LogicalResult kin::lowerHostFailures(ModuleOp module) {
  return HostFailureLowering{module}.run();
}
