//===- RunModule.cpp - Running a module as kin-run does -------------------===//

#include "kin/Execution/Run.h"

#include "Execution/JIT/Executable.h"
#include "Execution/JIT/Profile.h"
#include "Execution/Values/Npy.h"
#include "Execution/Values/Text.h"
#include "Support/Errors.h"
#include "Support/OutputFiles.h"

#include <cstring>

using namespace mlir;
using namespace mlir::kin;
using llvm::Expected;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

namespace {
/// One run, in steps. Those that are quick come first, so that a mistake in the
/// command is reported at once.
struct EntryRun {
  LogicalResult run(func::FuncOp entry, PassManager &pm);
  LogicalResult readInputs();
  LogicalResult openOutputs();
  FailureOr<Executable> compile(func::FuncOp entry, PassManager &pm);
  LogicalResult call(const Executable &executable);
  LogicalResult writeResults();
  LogicalResult report(llvm::Error error) const;

  EntrySignature signature;
  const RunOptions &options;
  TimingScope &timing;
  std::vector<HostArray> arguments = {};
  std::vector<HostArray> results = {};
  std::vector<Milliseconds> times = {};
  Profile profile = {};
  OutputFiles files = {};
  std::vector<raw_ostream *> outputs = {};
};
} // namespace

static std::string countOf(size_t count, StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

/// Emits `error`, which concerns no place in the source, if it is one.
LogicalResult EntryRun::report(llvm::Error error) const {
  return reportError(UnknownLoc::get(signature.getLoc().getContext()),
                     std::move(error));
}

static Expected<HostArray> readInput(StringRef input, ValueType type) {
  // A pipe's name, such as /dev/fd/3, has no extension.
  if (input != "-" && !input.starts_with("/") &&
      !input.ends_with_insensitive(".npy"))
    return parseText(input, type);
  auto file =
      llvm::MemoryBuffer::getFileOrSTDIN(input, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
  if (!file)
    return makeError("'{0}' cannot be read: {1}", input,
                     file.getError().message());
  return readNpy(**file, type);
}

LogicalResult EntryRun::readInputs() {
  TimingScope phase = timing.nest("Read the inputs");
  ArrayRef<ValueType> types = signature.getArguments();
  if (options.inputs.size() != types.size())
    return emitError(signature.getLoc())
           << "@" << signature.getName() << " takes "
           << countOf(types.size(), "argument") << ", but got "
           << countOf(options.inputs.size(), "input");
  for (auto [index, input, type] : llvm::enumerate(options.inputs, types)) {
    Expected<HostArray> array = readInput(input, type);
    if (!array)
      return signature.emitArgumentError(index, array.takeError());
    arguments.push_back(std::move(*array));
  }
  return success();
}

LogicalResult EntryRun::openOutputs() {
  if (options.outputs.empty())
    return success();
  ArrayRef<ValueType> types = signature.getResults();
  if (options.outputs.size() != types.size())
    return emitError(signature.getLoc())
           << "@" << signature.getName() << " returns "
           << countOf(types.size(), "result") << ", but got "
           << countOf(options.outputs.size(), "output");
  for (auto [index, path, type] : llvm::enumerate(options.outputs, types)) {
    if (llvm::Error error = checkNpyType(type.getScalarType()))
      return signature.emitResultError(index, std::move(error));
    if (failed(report(files.open(path).moveInto(outputs.emplace_back()))))
      return failure();
  }
  return success();
}

FailureOr<Executable> EntryRun::compile(func::FuncOp entry, PassManager &pm) {
  std::optional<CompiledEntries> code =
      compileEntries(entry, options.lowering, pm, timing);
  if (!code)
    return failure();
  // It is committed by itself, since it helps most when the run fails.
  auto save = [&](raw_ostream &os) { os << code->object->getBuffer(); };
  if (!options.objectFile.empty() &&
      failed(report(writeOutputFile(options.objectFile, save))))
    return failure();
  TimingScope phase = timing.nest("Link");
  code->constants.allowBorrowing();
  return Executable::load(std::move(*code), options.sharedLibraries);
}

static void copyData(ArrayRef<HostArray> from, ArrayRef<HostArray> to) {
  for (auto [source, target] : llvm::zip_equal(from, to))
    std::memcpy(target.getData().get(), source.getData().get(),
                source.getNumBytes());
}

LogicalResult EntryRun::call(const Executable &executable) {
  TimingScope phase = timing.nest("Run");
  // Each run must see the inputs, not what the one before it left there.
  std::vector<HostArray> saved;
  if (options.repeat > 1) {
    for (auto [index, argument] : llvm::enumerate(arguments)) {
      Expected<HostArray> copy =
          HostArray::allocate(argument.getScalarType(), argument.getShape());
      if (!copy)
        return signature.emitArgumentError(index, copy.takeError());
      saved.push_back(std::move(*copy));
    }
    copyData(arguments, saved);
  }

  do {
    results.clear();
    if (!times.empty())
      copyData(saved, arguments);
    // The first run also computes constants, and touches new pages.
    if (times.size() == 1)
      profile.clear();
    FailureOr<CallResult> result = executable.call(signature, arguments);
    if (failed(result))
      return failure();
    results = std::move(result->values);
    times.emplace_back(result->time);
  } while (times.size() < options.repeat);
  return success();
}

LogicalResult EntryRun::writeResults() {
  TimingScope phase = timing.nest("Write the results");
  // What the program printed through C's streams comes first.
  if (failed(report(flushStandardOutput("print the program's output"))))
    return failure();
  if (!outputs.empty()) {
    for (auto [result, stream] : llvm::zip_equal(results, outputs))
      writeNpy(result, *stream);
    return report(files.commit());
  }

  for (const HostArray &result : results) {
    printText(result, llvm::outs());
    llvm::outs() << '\n';
  }
  return report(flushStandardOutput("print the results"));
}

/// The first run stands apart, since it starts threads and touches new pages.
static void printTimes(Milliseconds compile,
                       MutableArrayRef<Milliseconds> runs) {
  llvm::errs() << llvm::formatv("compile: {0:f3} ms\nfirst run: {1:f6} ms\n",
                                compile.count(), runs.front().count());
  MutableArrayRef<Milliseconds> later = runs.drop_front();
  if (later.empty())
    return;
  llvm::sort(later);
  Milliseconds median =
      (later[(later.size() - 1) / 2] + later[later.size() / 2]) / 2;
  llvm::errs() << llvm::formatv(
      "{0}: min {1:f6} ms, median {2:f6} ms, max {3:f6} ms\n",
      countOf(later.size(), "later run"), later.front().count(), median.count(),
      later.back().count());
}

LogicalResult EntryRun::run(func::FuncOp entry, PassManager &pm) {
  if (failed(readInputs()) || failed(openOutputs()))
    return failure();
  Clock::time_point start = Clock::now();
  FailureOr<Executable> executable = compile(entry, pm);
  Milliseconds compileTime = Clock::now() - start;
  if (failed(executable) || failed(call(*executable)) || failed(writeResults()))
    return failure();
  if (options.lowering.profile) {
    auto timed = ArrayRef(times).drop_front(times.size() > 1 ? 1 : 0);
    profile.print(llvm::errs(), llvm::accumulate(timed, Milliseconds()),
                  std::ssize(timed));
  }
  if (options.repeat > 0)
    printTimes(compileTime, times);
  return success();
}

LogicalResult kin::runModule(ModuleOp module, const RunOptions &options,
                             PassManager &pm, TimingScope &timing) {
  func::FuncOp entry = findEntry(module, options.entry);
  if (!entry)
    return failure();
  std::optional<EntrySignature> signature = EntrySignature::get(entry);
  if (!signature)
    return failure();
  return EntryRun{std::move(*signature), options, timing}.run(entry, pm);
}
