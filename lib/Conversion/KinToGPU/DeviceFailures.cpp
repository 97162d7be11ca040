//===- DeviceFailures.cpp - Failed checks in device code ------------------===//

#include "Conversion/KinToGPU/DeviceFailures.h"

#include "Codegen/Pointers.h"
#include "Conversion/KinToGPU/Grid.h"
#include "Runtime/Devices/Device.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-gpu"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumFailingKernels, "Kernels that take a failure record");

/// Marks the op that stands for a `FailureIndex`, until its kernel is lowered.
static constexpr StringLiteral kIndexAttrName = "kin.failure_index";

static_assert(1 + CheckOp::kMaxValues * KIN_RECORD_VALUE_WORDS <
                  KIN_RECORD_WORDS,
              "the last word of a record is free for claiming it");

MemRefType kin::getRecordType(MLIRContext *context) {
  return MemRefType::get(KIN_RECORD_WORDS, IntegerType::get(context, 64));
}

static MemRefType getStateType(Builder &b) {
  return MemRefType::get(1 + CheckOp::kMaxValues, b.getI64Type());
}

// It is a placeholder, since an array that is only written would be erased.
FailureIndex::FailureIndex(Emitter &b) {
  auto placeholder = UnrealizedConversionCastOp::create(
      b, MemRefType::get({}, b.getIndexType()), ValueRange());
  placeholder->setAttr(kIndexAttrName, b.getUnitAttr());
  cell = placeholder.getResult(0);
  set(b, b.index(KIN_RECORD_NO_INDEX));
}

bool FailureIndex::isPlaceholder(Operation *op) {
  return op->hasAttr(kIndexAttrName);
}

void FailureIndex::set(Emitter &b, Value index) const {
  memref::StoreOp::create(b, index, cell);
}

//===----------------------------------------------------------------------===//
// The failure state
//===----------------------------------------------------------------------===//

Exits DeviceFailureLowering::lowerChecks(Operation *function, Value state,
                                         FailingFunction &facts) {
  Exits exits;
  facts.firstCheck = checks.size();
  function->walk([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op)) {
      if (StringAttr callee = call.getCalleeAttr().getAttr();
          analysis.mayFail(callee)) {
        call.getOperandsMutable().append(state);
        call.removeArgAttrsAttr();
        facts.callees.insert(callee);
        exits[call] = Exit::ReadStatus;
      }
    } else if (auto check = dyn_cast<CheckOp>(op)) {
      checks.push_back({FailureAttr::get(op->getContext(), check.getCode(),
                                         check.getMessageAttr(), op->getLoc()),
                        check.getValues().size()});
      Emitter b(op);
      Value hasFailed = b.negate(check.getCondition());
      auto write = scf::IfOp::create(b, hasFailed, /*withElseRegion=*/false);
      b.setInsertionPointToStart(write.thenBlock());
      Values words = {b.index(checks.size())};
      llvm::append_range(words, check.getValues());
      for (auto [position, word] : llvm::enumerate(words)) {
        Value wide = b.toI64(word);
        memref::StoreOp::create(b, wide, state, b.index(position));
      }
      exits[write] = Exit::IfTaken;
      check.erase();
    }
  });
  facts.endCheck = checks.size();
  return exits;
}

LogicalResult
DeviceFailureLowering::lowerFunctions(ArrayRef<func::FuncOp> functions) {
  for (func::FuncOp function : functions)
    analysis.addFunction(function);
  for (func::FuncOp function : functions) {
    StringAttr name = function.getNameAttr();
    if (!analysis.mayFail(name))
      continue;
    Builder b(function);
    if (failed(function.insertArgument(function.getNumArguments(),
                                       getStateType(b), {}, function.getLoc())))
      return failure();
    Value state = function.getArguments().back();
    if (failed(returnOnFailure(function, state,
                               lowerChecks(function, state, failing[name]))))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// The record
//===----------------------------------------------------------------------===//

/// The words for the record, as Device.h lays them out.
static Values encodeRecord(Emitter &b, Value index, Value number,
                           ValueRange values) {
  Type word = b.getI64Type();
  index = b.createOrFold<arith::MinUIOp>(b.toI64(index),
                                         b.integer(word, KIN_RECORD_NO_INDEX));
  Value key = b.createOrFold<arith::ShLIOp>(
      index, b.integer(word, KIN_RECORD_PAYLOAD_BITS));
  Value mask = b.integer(word, (1 << KIN_RECORD_PAYLOAD_BITS) - 1);
  Values words = {b.either(key, number)};
  for (Value value : values) {
    for (int part : llvm::seq<int>(KIN_RECORD_VALUE_WORDS)) {
      Value bits = b.createOrFold<arith::ShRUIOp>(
          value, b.integer(word, part * KIN_RECORD_PAYLOAD_BITS));
      words.push_back(b.either(key, b.both(bits, mask)));
    }
  }
  return words;
}

/// Every word ends up from the item with the lowest index.
static void writeMinima(Emitter &b, Value record, ValueRange words) {
  for (auto [position, word] : llvm::enumerate(words))
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::minu, word, record,
                                b.index(position));
}

/// For a device with only 32-bit atomics. The first item to clear half of the
/// record's last word writes the record, and the others do nothing.
static void claimAndWrite(Emitter &b, Value record, ValueRange words) {
  Type half = b.getI32Type();
  Value halves =
      castLowered(b, record, MemRefType::get(2 * KIN_RECORD_WORDS, half));
  Value zero = b.zero(half);
  Value old =
      memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::assign, zero, halves,
                                  b.index(2 * KIN_RECORD_WORDS - 1));
  b.ifThen(b.equal(old, -1), [&] {
    for (auto [position, word] : llvm::enumerate(words))
      memref::StoreOp::create(b, word, record, b.index(position));
  });
}

/// Gives the kernel's `FailureIndex` its memory. Null if it has none.
static Value takeIndexCell(gpu::GPUFuncOp kernel) {
  Value cell;
  kernel.walk([&](Operation *op) {
    if (!FailureIndex::isPlaceholder(op))
      return;
    Emitter b(op->getLoc(), &kernel.front(), kernel.front().begin());
    cell = memref::AllocaOp::create(
        b, cast<MemRefType>(op->getResult(0).getType()));
    op->replaceAllUsesWith(ValueRange(cell));
    op->erase();
  });
  return cell;
}

FailureOr<SmallVector<Attribute>>
DeviceFailureLowering::lowerKernel(gpu::GPUFuncOp kernel,
                                   function_ref<Value(Emitter &)> emitId) {
  SmallVector<Attribute> failures;
  Value indexCell = takeIndexCell(kernel);
  if (!analysis.mayFail(kernel)) {
    if (indexCell) {
      for (Operation *store : llvm::make_early_inc_range(indexCell.getUsers()))
        store->erase();
      indexCell.getDefiningOp()->erase();
    }
    return failures;
  }

  Emitter b(kernel.getLoc(), &kernel.front(), kernel.front().begin());
  Value state = memref::AllocaOp::create(b, getStateType(b));
  FailingFunction own;
  if (failed(stopOnFailure(kernel, state, lowerChecks(kernel, state, own))))
    return failure();

  SmallVector<const FailingFunction *> reached = {&own};
  DenseSet<StringAttr> seen;
  for (size_t next = 0; next < reached.size(); ++next)
    for (StringAttr callee : reached[next]->callees)
      if (seen.insert(callee).second)
        reached.push_back(&failing.at(callee));
  llvm::erase_if(reached, [](const FailingFunction *function) {
    return function->firstCheck == function->endCheck;
  });
  llvm::sort(reached, [](const FailingFunction *x, const FailingFunction *y) {
    return x->firstCheck < y->firstCheck;
  });

  Value record = appendParameter(kernel, getRecordType(b.getContext()));
  size_t numValues = 0;
  b.setInsertionPoint(kernel.front().getTerminator());
  Value status = memref::LoadOp::create(b, state, b.index(0));
  b.ifThen(b.compare(Emitter::Predicate::sgt, status, 0), [&] {
    // The status numbers the module's checks, and the record only those that
    // this kernel reaches. The difference is constant within each function.
    Value skipped;
    for (const FailingFunction *function : reached) {
      Value gap = b.integer(status.getType(),
                            function->firstCheck + 1 - failures.size());
      Value isReached =
          b.compare(Emitter::Predicate::sgt, status, function->firstCheck);
      skipped = skipped ? b.select(isReached, gap, skipped) : gap;
      for (size_t i : llvm::seq(function->firstCheck, function->endCheck)) {
        failures.push_back(checks[i].failure);
        numValues = std::max(numValues, checks[i].numValues);
      }
    }
    Values values;
    for (size_t i : llvm::seq(numValues))
      values.push_back(memref::LoadOp::create(b, state, b.index(i + 1)));
    Value index = indexCell ? memref::LoadOp::create(b, indexCell) : emitId(b);
    Values words = encodeRecord(b, index, b.sub(status, skipped), values);
    (hasAtomics64 ? writeMinima : claimAndWrite)(b, record, words);
  });

  ++NumFailingKernels;
  LLVM_DEBUG(llvm::dbgs() << "@" << kernel.getName() << " reaches "
                          << failures.size() << " checks\n");
  b.setInsertionPointAfterValue(state);
  Value zero = b.zero(b.getI64Type());
  for (size_t i : llvm::seq(numValues + 1))
    memref::StoreOp::create(b, zero, state, b.index(i));
  return failures;
}
