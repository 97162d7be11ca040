//===- Call.cpp - Calling an entry with the host's values -----------------===//

#include "Execution/JIT/Call.h"

#include "Execution/Compile/PackedEntry.h"
#include "Execution/Values/Layout.h"
#include "kin-c/Runtime.h"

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
class Frame {
public:
  explicit Frame(Executable::PackedEntry entry) : entry(entry) {}

  void addArgument(const ArrayView &view, ValueType type);
  void addResult(ValueType type);

  /// Returns `KIN_OK`, or fills `error`.
  int call(kin_error &error);
  /// After a call that succeeded. A view is valid while the frame lives.
  ArrayRef<ArrayView> getResults() const { return resultViews; }

private:
  Word *allocateWords(size_t count);
  void run();
  ArrayView takeResult(ValueType type, Word *slot);
  ArrayView takeMemRef(size_t rank, const Word *descriptor);

  Executable::PackedEntry entry;
  std::vector<void *> slots;
  std::deque<std::vector<Word>> storage;
  SmallVector<std::pair<ValueType, Word *>> results;
  std::vector<ArrayView> resultViews;
  /// The arguments by their base, and the claimed blocks by their address.
  DenseMap<char *, std::shared_ptr<char>> arguments, blocks;
};
} // namespace

Word *Frame::allocateWords(size_t count) {
  return storage.emplace_back(count).data();
}

void Frame::addArgument(const ArrayView &view, ValueType type) {
  arguments[view.base] = view.owner;
  if (!isa<BaseMemRefType>(type.getType())) {
    slots.push_back(view.base);
    return;
  }

  size_t rank = view.sizes.size();
  MutableArrayRef<Word> words(allocateWords(getDescriptorWords(rank)),
                              getDescriptorWords(rank));
  // The array is only lent, so the pointer that a dealloc would free is null.
  words[0].address = nullptr;
  words[1].address = view.base;
  words[2].integer = view.offset;
  for (size_t d = 0; d < rank; ++d) {
    words[3 + d].integer = view.sizes[d];
    words[3 + rank + d].integer = view.strides[d];
  }
  if (isa<UnrankedMemRefType>(type.getType())) {
    Word *descriptor = words.data();
    words = {allocateWords(2), 2};
    words[0].integer = rank;
    words[1].descriptor = descriptor;
  }
  llvm::append_range(slots, llvm::make_pointer_range(words));
}

void Frame::addResult(ValueType type) {
  size_t words = 2;
  if (auto memref = dyn_cast<MemRefType>(type.getType()))
    words = getDescriptorWords(memref.getRank());
  else if (!isa<UnrankedMemRefType>(type.getType()))
    words = llvm::divideCeil(getElementBytes(type), sizeof(Word));
  results.emplace_back(type, allocateWords(words));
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

int Frame::call(kin_error &error) {
  return kin_call([](void *frame) { static_cast<Frame *>(frame)->run(); }, this,
                  &error);
}

static void emitRunTimeError(const kin_error &error, Location entry) {
  const kin_location &where = error.location;
  InFlightDiagnostic diagnostic =
      emitError(where.file ? FileLineColLoc::get(entry.getContext(), where.file,
                                                 where.line, where.column)
                           : entry);
  diagnostic << std::string(error.message);
  if (error.has_index)
    diagnostic << " (at index " << error.index << ")";
}

std::optional<CallResult> kin::callEntry(const Executable &executable,
                                         const EntrySignature &signature,
                                         ArrayRef<HostArray> arguments) {
  Frame frame(executable.getEntry());
  for (auto [index, array, type] :
       llvm::enumerate(arguments, signature.getArguments())) {
    llvm::Expected<ArrayView> view = layOut(array, type);
    if (!view) {
      (void)signature.emitArgumentError(index, view.takeError());
      return std::nullopt;
    }
    frame.addArgument(*view, type);
  }
  for (ValueType type : signature.getResults())
    frame.addResult(type);

  kin_error error;
  Clock::time_point start = Clock::now();
  int code = frame.call(error);
  CallResult result = {{}, Clock::now() - start};
  if (code != KIN_OK) {
    emitRunTimeError(error, signature.getLoc());
    return std::nullopt;
  }

  for (auto [index, view, type] :
       llvm::enumerate(frame.getResults(), signature.getResults())) {
    llvm::Expected<HostArray> array = gather(view, type);
    if (!array) {
      (void)signature.emitResultError(index, array.takeError());
      return std::nullopt;
    }
    result.values.push_back(std::move(*array));
  }
  return result;
}
