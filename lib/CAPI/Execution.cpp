//===- Execution.cpp - Compiling and calling ------------------------------===//

#include "kin-c/Execution.h"

#include "CAPI/EnoughStack.h"
#include "CAPI/Wrap.h"
#include "Execution/JIT/LoadedFunction.h"
#include "kin/Execution/Compile.h"

using namespace mlir;
using namespace mlir::kin;

DEFINE_C_API_PTR_METHODS(KinFunction, LoadedFunction)

namespace {
/// Hands upstream's report to a callback, entry by entry.
class TimingReport : public OutputStrategy {
public:
  explicit TimingReport(const COptions &options)
      : OutputStrategy(llvm::nulls()), report(options.reportTiming),
        userData(options.timingData) {}

  void printTreeEntry(unsigned indent, StringRef name, const TimeRecord &time,
                      const TimeRecord &) override {
    report(wrap(name), indent / 2, time.wall, userData);
  }

  /// The rest, and then the total.
  void printListEntry(StringRef name, const TimeRecord &time,
                      const TimeRecord &, bool) override {
    report(wrap(name), 0, time.wall, userData);
  }

  void printHeader(const TimeRecord &) override {}
  void printFooter() override {}
  void printTime(const TimeRecord &, const TimeRecord &) override {}
  void printTreeEntryEnd(unsigned, bool) override {}

private:
  KinTimingCallback report;
  void *userData;
};

/// Times a compilation if its options ask for that, and reports when it ends.
struct Stopwatch {
  explicit Stopwatch(const COptions &options) {
    manager.setEnabled(options.reportTiming != nullptr);
    manager.setDisplayMode(DefaultTimingManager::DisplayMode::Tree);
    manager.setOutput(std::make_unique<TimingReport>(options));
    root = manager.getRootScope();
  }

  DefaultTimingManager manager;
  TimingScope root;
};
} // namespace

void kinOptionsSetTimingCallback(KinOptions options, KinTimingCallback callback,
                                 void *userData) {
  unwrap(options)->reportTiming = callback;
  unwrap(options)->timingData = userData;
}

void kinOptionsSetBorrowResources(KinOptions options, bool borrow) {
  unwrap(options)->borrowsResources = borrow;
}

MlirLogicalResult kinCompileToFile(MlirModule module, MlirStringRef format,
                                   MlirStringRef prefix, MlirStringRef path,
                                   KinOptions options) {
  const COptions &given = *unwrap(options);
  Stopwatch stopwatch(given);
  CompileOptions compile;
  compile.format = unwrap(format);
  compile.output = unwrap(path);
  compile.prefix = unwrap(prefix);
  compile.lowering = given.lowering;
  compile.lowering.interruptible = false;
  compile.sharedLibraries = given.sharedObjects;
  for (StringRef node : llvm::split(given.lowering.hardware, ','))
    if (!node.empty())
      compile.hardware.emplace_back(node);
  compile.preparePasses = [&](PassManager &pm) {
    pm.enableTiming(stopwatch.root);
    return success();
  };
  LogicalResult result = failure();
  runWithEnoughStack(
      [&] { result = compileModule(unwrap(module), compile, stopwatch.root); });
  return wrap(result);
}

MlirLogicalResult kinFunctionCompileTogether(MlirModule module, intptr_t count,
                                             const MlirStringRef *names,
                                             KinOptions options,
                                             KinFunction *functions) {
  const COptions &given = *unwrap(options);
  Stopwatch stopwatch(given);
  SmallVector<StringRef> storage;
  FailureOr<LoadedFunction::List> compiled;
  runWithEnoughStack([&] {
    compiled = LoadedFunction::compile(
        unwrap(module), unwrapList(count, names, storage), given.lowering,
        given.sharedObjects, given.borrowsResources, stopwatch.root);
  });
  for (intptr_t i : llvm::seq(count))
    functions[i] =
        wrap(succeeded(compiled) ? (*compiled)[i].release() : nullptr);
  return wrap(LogicalResult(compiled));
}

KinFunction kinFunctionCompile(MlirModule module, MlirStringRef name,
                               KinOptions options) {
  KinFunction function = {};
  kinFunctionCompileTogether(module, 1, &name, options, &function);
  return function;
}

void kinFunctionDestroy(KinFunction function) { delete unwrap(function); }

int kinFunctionCall(KinFunction function, void *const *values,
                    kin_error *error) {
  return kin_export_call(&unwrap(function)->description, values, error);
}

int kinFunctionCallLending(KinFunction function, void *const *values,
                           int64_t *lenders, kin_error *error) {
  return kin_export_call_lending(&unwrap(function)->description, values,
                                 lenders, error);
}

int kinFunctionCallSharing(KinFunction function, void *const *values,
                           int64_t *lenders, kin_error *error) {
  static_assert(int{KinLenderNone} == KIN_EXPORT_NO_LENDER &&
                int{KinLenderStatic} == KIN_EXPORT_STATIC_LENDER);
  return kin_export_call_sharing(&unwrap(function)->description, values,
                                 lenders, error);
}

intptr_t kinFunctionGetNumArguments(KinFunction function) {
  return unwrap(function)->description.num_arguments;
}

intptr_t kinFunctionGetNumResults(KinFunction function) {
  return unwrap(function)->description.num_results;
}

KinSlot kinFunctionGetSlot(KinFunction function, intptr_t position) {
  const LoadedFunction &self = *unwrap(function);
  const LoadedFunction::Slot &slot = self.slots[position];
  const kin_export_type &type = self.description.types[position];
  const kin_device_id *device = type.device;
  return {wrap(StringRef(type.name)),
          wrap(slot.element),
          type.rank,
          wrap(slot.hardware),
          wrap(StringRef(device ? device->driver : "")),
          slot.ordinal,
          position < self.description.num_arguments &&
              self.facts.writes[position]};
}

bool kinFunctionIsBrief(KinFunction function) {
  return unwrap(function)->facts.isBrief;
}

KinDirectEntry kinFunctionGetDirectEntry(KinFunction function) {
  const LoadedFunction &self = *unwrap(function);
  return self.facts.needsNoRuntime ? self.description.variants->entry : nullptr;
}

void kinArrayFree(void *data) { kin_export_free(data); }
