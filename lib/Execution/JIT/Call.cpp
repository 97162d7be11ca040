//===- Call.cpp - Calling an entry with the host's values -----------------===//

#include "Execution/JIT/Executable.h"

#include "Execution/Values/Layout.h"
#include "kin-c/Runtime.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"

#include <deque>

using namespace mlir;
using namespace mlir::kin;
using Clock = std::chrono::steady_clock;

namespace {
/// A word of a memref's descriptor.
union Word {
  int64_t integer;
  char *address;
  Word *descriptor;
};

/// The storage for one call: the slots of the packed entry, and what they hold.
struct Frame {
  void addArgument(const ArrayView &view, ValueType type);
  void addResult(ValueType type);
  /// Calls the entry and fills `resultViews`. It must run within `kin_call`.
  void run();
  ArrayView takeResult(ValueType type, Word *slot);
  ArrayView takeMemRef(size_t rank, const Word *descriptor);

  Executable::PackedEntry entry = nullptr;
  std::vector<void *> slots;
  std::deque<std::vector<Word>> storage;
  SmallVector<std::pair<ValueType, Word *>> results;
  /// A view is valid while the frame lives.
  std::vector<ArrayView> resultViews;
  /// The arguments by their base, and the claimed blocks by their address.
  DenseMap<char *, std::shared_ptr<char>> arguments, blocks;
};
} // namespace

void Frame::addArgument(const ArrayView &view, ValueType type) {
  arguments[view.base] = view.owner;
  if (!isa<BaseMemRefType>(type.getType())) {
    slots.push_back(view.base);
    return;
  }

  // The array is only lent, so the pointer that a dealloc would free is null.
  storage.push_back(
      {{.address = nullptr}, {.address = view.base}, {.integer = view.offset}});
  for (int64_t number : llvm::concat<const int64_t>(view.sizes, view.strides))
    storage.back().push_back({.integer = number});
  if (isa<UnrankedMemRefType>(type.getType()))
    storage.push_back({{.integer = std::ssize(view.sizes)},
                       {.descriptor = storage.back().data()}});
  llvm::append_range(slots, llvm::make_pointer_range(storage.back()));
}

void Frame::addResult(ValueType type) {
  size_t words = 2;
  if (auto memref = dyn_cast<MemRefType>(type.getType()))
    words = MemRefDescriptor::getNumUnpackedValues(memref);
  else if (!isa<UnrankedMemRefType>(type.getType()))
    words = llvm::divideCeil(getElementBytes(type), sizeof(Word));
  results.emplace_back(type, storage.emplace_back(words).data());
  slots.push_back(results.back().second);
}

ArrayView Frame::takeMemRef(size_t rank, const Word *descriptor) {
  ArrayView view;
  view.base = descriptor[1].address;
  view.offset = descriptor[2].integer;
  for (size_t d = 0; d < rank; ++d) {
    view.sizes.push_back(descriptor[3 + d].integer);
    view.strides.push_back(descriptor[3 + rank + d].integer);
  }
  char *block = descriptor[0].address;
  if (kin_claim(block))
    blocks[block] = std::shared_ptr<char>(block, std::free);
  view.owner = block ? blocks.lookup(block) : arguments.lookup(view.base);
  return view;
}

ArrayView Frame::takeResult(ValueType type, Word *slot) {
  if (auto memref = dyn_cast<MemRefType>(type.getType()))
    return takeMemRef(memref.getRank(), slot);
  ArrayView view;
  if (isa<UnrankedMemRefType>(type.getType())) {
    view = takeMemRef(slot[0].integer, slot[1].descriptor);
    // A returned descriptor is on the heap, for the caller to free.
    kin_free(slot[1].descriptor);
  } else {
    view.base = reinterpret_cast<char *>(slot);
  }
  return view;
}

void Frame::run() {
  entry(slots.data());
  if (*kin_status() != KIN_OK)
    return;
  // Blocks can be claimed only while the call lasts.
  for (auto [type, slot] : results)
    resultViews.push_back(takeResult(type, slot));
}

static LogicalResult emitRunTimeError(const kin_error &error, Location entry) {
  const kin_location &where = error.location;
  InFlightDiagnostic diagnostic =
      emitError(where.file ? FileLineColLoc::get(entry.getContext(), where.file,
                                                 where.line, where.column)
                           : entry);
  diagnostic << std::string(error.message);
  if (error.has_index)
    diagnostic << " (at index " << error.index << ")";
  return diagnostic;
}

FailureOr<CallResult> Executable::call(const EntrySignature &signature,
                                       ArrayRef<HostArray> arguments) const {
  Frame frame;
  frame.entry = entries.front();
  for (auto [index, array, type] :
       llvm::enumerate(arguments, signature.getArguments())) {
    llvm::Expected<ArrayView> view = layOut(array, type);
    if (!view)
      return signature.emitArgumentError(index, view.takeError());
    frame.addArgument(*view, type);
  }
  for (ValueType type : signature.getResults())
    frame.addResult(type);

  kin_error error;
  Clock::time_point start = Clock::now();
  int code = kin_call([](void *given) { static_cast<Frame *>(given)->run(); },
                      &frame, &error);
  CallResult result = {{}, Clock::now() - start};
  if (code != KIN_OK)
    return emitRunTimeError(error, signature.getLoc());

  for (auto [index, view, type] :
       llvm::enumerate(frame.resultViews, signature.getResults())) {
    llvm::Expected<HostArray> array = gather(view, type);
    if (!array)
      return signature.emitResultError(index, array.takeError());
    result.values.push_back(std::move(*array));
  }
  return result;
}
