//===- Copies.cpp - Uploads and downloads for live ranges -----------------===//

#include "Transforms/Transfers/Copies.h"

#include "Analysis/ViewSources.h"
#include "Transforms/Transfers/DeviceBuffer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-insert-transfers"
STATISTIC(NumUploads, "Uploads to a device");
STATISTIC(NumDownloads, "Downloads from a device");
STATISTIC(NumElided, "Uploads and downloads elided");

using namespace mlir;
using namespace mlir::kin;

namespace {
/// The copies of a range that are not needed, each with the reason.
struct ElidedCopies {
  DenseMap<Value, StringRef> uploads, downloads;
};
} // namespace

static bool writesWhole(OpOperand &output) {
  Operation *step = output.getOwner();
  auto numbers =
      step->getAttrOfType<DenseI64ArrayAttr>(KinDialect::kOverwrittenAttrName);
  return isa<MapOp>(step) ||
         (numbers &&
          llvm::is_contained(numbers.asArrayRef(), getArgumentNumber(output)));
}

/// Whether a step fills `array` before any can read it.
static bool isOverwritten(const LiveRange &range, Value array) {
  return llvm::any_of(range.uses, [&](const DeviceUse &output) {
    Operation *step = output.operand->getOwner();
    Block *block = range.begin->getBlock();
    return writesWhole(*output.operand) && step->getBlock() == block &&
           output.access.writes &&
           getWholeSource(output.operand->get()) == array &&
           llvm::all_of(range.uses, [&](const DeviceUse &use) {
             return !use.access.reads ||
                    !llvm::is_contained(use.sources, array) ||
                    step->isBeforeInBlock(
                        block->findAncestorOpInBlock(*use.operand->getOwner()));
           });
  });
}

static bool isConstant(Value array, SymbolTable &symbols) {
  auto global = getRootArray(array).getDefiningOp<memref::GetGlobalOp>();
  return global &&
         symbols.lookup<memref::GlobalOp>(global.getName()).getConstant();
}

static ElidedCopies findElidedCopies(const LiveRange &range,
                                     SymbolTable &symbols) {
  ElidedCopies elided;
  for (Value array : range.arrays) {
    bool isUsed = llvm::any_of(range.uses, [&](const DeviceUse &use) {
      return use.access && llvm::is_contained(use.sources, array);
    });
    if (!isUsed)
      elided.uploads[array] = "only its shape is used";
    else if (isUninitializedAt(array, range.begin))
      elided.uploads[array] = "it is fresh";
    else if (isOverwritten(range, array))
      elided.uploads[array] = "it is overwritten whole";
  }
  for (Value view : range.written) {
    if (isDeadAt(view, range.end))
      elided.downloads[view] = "it is not used again";
    else if (isConstant(view, symbols))
      elided.downloads[view] = "it is constant";
  }
  return elided;
}

static void explainArray(const LiveRange &range, const ElidedCopies &elided,
                         Value array) {
  SetVector<Operation *> steps;
  OpOperand *first = nullptr;
  for (const DeviceUse &use : range.uses)
    if (llvm::is_contained(use.sources, array)) {
      steps.insert(use.operand->getOwner());
      first = first ? first : use.operand;
    }
  std::optional<StringRef> whyNoDownload = "no step writes it";
  for (Value view : range.written)
    if (whyNoDownload && findViewSourceIn(view, range.arrays) == array)
      whyNoDownload = elided.downloads.contains(view)
                          ? std::optional(elided.downloads.at(view))
                          : std::nullopt;

  InFlightDiagnostic remark = emitRemark(first->getOwner()->getLoc());
  remark << "argument " << getArgumentNumber(*first) + 1;
  StringRef device = range.device.getHardware().getName();
  if (StringRef why = elided.uploads.lookup(array); !why.empty())
    remark << " is not copied to " << device << ", since " << why;
  else
    remark << " is copied to " << device;
  if (whyNoDownload)
    remark << "; it is not copied back, since " << *whyNoDownload;
  else
    remark << "; it is copied back";
  if (!range.begin->getRegions().empty())
    remark.attachNote(range.begin->getLoc())
        << "it is on the device from here on";
  for (Operation *step : steps.getArrayRef().drop_front())
    remark.attachNote(step->getLoc()) << "it stays there for this step";
}

static gpu::MemcpyOp emitCopy(Emitter &b, Value to, Value from) {
  return gpu::MemcpyOp::create(b, /*asyncToken=*/Type(), ValueRange(), to,
                               from);
}

static void emitLiveRange(const LiveRange &range, const ElidedCopies &elided,
                          SymbolTable &symbols,
                          SmallVectorImpl<gpu::MemcpyOp> &downloads) {
  // An allocation or a copy that fails is reported at the first step.
  Location loc = range.uses.front().operand->getOwner()->getLoc();
  Emitter b(loc, range.begin);
  DeviceBuffer buffer(b, range, symbols);
  for (Value array : range.arrays)
    if (!elided.uploads.contains(array))
      emitCopy(b, buffer.getDeviceView(b, array, array), array);

  b.setInsertionPoint(range.end);
  for (Value view : range.written)
    if (!elided.downloads.contains(view)) {
      Value source = findViewSourceIn(view, range.arrays);
      downloads.push_back(
          emitCopy(b, view, buffer.getDeviceView(b, view, source)));
    }
  buffer.release(b);

  for (const DeviceUse &use : range.uses) {
    Emitter here(use.operand->getOwner());
    passToStep(*use.operand,
               buffer.getDeviceView(here, use.operand->get(), use.sources));
  }
}

SmallVector<gpu::MemcpyOp> kin::emitCopies(ArrayRef<LiveRange> ranges,
                                           SymbolTable &symbols, bool explain) {
  // Liveness is decided first, since the copies add users to the arrays.
  SmallVector<ElidedCopies, 0> elided;
  for (const LiveRange &range : ranges)
    elided.push_back(findElidedCopies(range, symbols));
  SmallVector<gpu::MemcpyOp> downloads;
  for (auto [range, skipped] : llvm::zip_equal(ranges, elided)) {
    NumUploads += range.arrays.size() - skipped.uploads.size();
    NumDownloads += range.written.size() - skipped.downloads.size();
    NumElided += skipped.uploads.size() + skipped.downloads.size();
    if (explain)
      for (Value array : range.arrays)
        explainArray(range, skipped, array);
    emitLiveRange(range, skipped, symbols, downloads);
  }
  return downloads;
}
