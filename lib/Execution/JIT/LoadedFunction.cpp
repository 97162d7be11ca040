//===- LoadedFunction.cpp - A function to call in this process ------------===//

#include "Execution/JIT/LoadedFunction.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::kin;

void LoadedFunction::describe(const Export &exported) {
  llvm::StringSaver strings(storage);
  func::FuncOp function = exported.function;
  description.name = strings.save("@" + function.getName()).data();
  if (auto source = function.getLoc()->findInstanceOf<FileLineColRange>()) {
    // A saved string ends in a null.
    const char *file = strings.save(source.getFilename().getValue()).data();
    description.location = new (storage)
        kin_location{file, static_cast<int32_t>(source.getStartLine()),
                     static_cast<int32_t>(source.getStartColumn())};
  }
  for (const ExportType &type : exported.types) {
    types.push_back(type.describe(storage));
    DeviceAttr device = getDevice(type.type);
    slots.push_back(
        {strings.save(llvm::to_string(getElementTypeOrSelf(type.type))),
         strings.save(device ? device.getHardware().getName() : ""),
         device ? device.getOrdinal() : 0});
  }
  description.types = types.data();
  description.num_arguments = std::ssize(exported.getArguments());
  description.num_results = std::ssize(exported.getResults());
  description.num_variants = 1;
  description.variants = &variant;
}

FailureOr<LoadedFunction::List>
LoadedFunction::compile(ModuleOp module, ArrayRef<StringRef> names,
                        const LoweringOptions &options,
                        ArrayRef<std::string> sharedObjects,
                        bool borrowsResources, TimingScope &timing) {
  List functions;
  if (names.empty())
    return functions;
  OwningOpRef<ModuleOp> copy = module.clone();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(*copy);
  if (!hardware)
    return failure();
  SmallVector<func::FuncOp> entries;
  for (StringRef name : names) {
    func::FuncOp entry = entries.emplace_back(findEntry(*copy, name));
    if (!entry)
      return failure();
    FailureOr<Export> exported = describeExport(entry, *hardware);
    if (failed(exported))
      return failure();
    functions.push_back(std::make_unique<LoadedFunction>());
    functions.back()->describe(*exported);
  }

  PassManager pm(module.getContext());
  pm.enableTiming(timing);
  std::optional<CompiledEntries> code =
      compileEntries(entries, options, pm, timing);
  if (!code)
    return failure();
  for (auto [function, facts] : llvm::zip_equal(functions, code->facts))
    function->facts = facts;
  if (borrowsResources)
    code->constants.allowBorrowing();
  TimingScope phase = timing.nest("Link");
  FailureOr<Executable> executable =
      Executable::load(std::move(*code), sharedObjects);
  if (failed(executable))
    return failure();
  for (auto [index, function] : llvm::enumerate(functions)) {
    function->executable = *executable;
    function->variant.entry = executable->getEntry(index);
  }
  return functions;
}
