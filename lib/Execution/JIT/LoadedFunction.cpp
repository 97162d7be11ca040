//===- LoadedFunction.cpp - A function to call in this process ------------===//

#include "Execution/JIT/LoadedFunction.h"

#include "Execution/Export/CInterface.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::kin;

template <typename T>
static const T *keep(llvm::BumpPtrAllocator &storage, ArrayRef<T> values) {
  return values.copy(storage).data();
}

static const char *keep(llvm::BumpPtrAllocator &storage, const Twine &text) {
  return llvm::StringSaver(storage).save(text).data();
}

void LoadedFunction::addSlot(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  std::string element =
      llvm::to_string(memref ? memref.getElementType() : type);
  DeviceAttr device = getDevice(type);
  slots.push_back({&description.types[slots.size()], keep(storage, element),
                   device ? keep(storage, device.getHardware().getName()) : "",
                   device ? device.getOrdinal() : 0});
}

void LoadedFunction::describe(const Export &exported) {
  func::FuncOp function = exported.function;
  description.name = keep(storage, "@" + function.getName());
  if (auto source = function.getLoc()->findInstanceOf<FileLineColRange>())
    description.location = keep<kin_location>(
        storage, kin_location{keep(storage, source.getFilename().getValue()),
                              static_cast<int32_t>(source.getStartLine()),
                              static_cast<int32_t>(source.getStartColumn())});
  SmallVector<kin_export_type> types;
  for (const ExportType &type : exported.types)
    types.push_back(type.describe(storage));
  description.types = keep<kin_export_type>(storage, types);
  for (const ExportType &type : exported.types)
    addSlot(type.type);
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
  std::optional<Executable> executable =
      Executable::load(std::move(*code), sharedObjects);
  if (!executable)
    return failure();
  for (auto [index, function] : llvm::enumerate(functions)) {
    function->executable = *executable;
    function->variant.entry = executable->getEntry(index);
  }
  return functions;
}
