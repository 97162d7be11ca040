//===- Engine.cpp - A function to call in this process --------------------===//

#include "Execution/Engine.h"

#include "Execution/Exports.h"
#include "mlir/Pass/PassManager.h"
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
  std::string element;
  llvm::raw_string_ostream(element)
      << (memref ? memref.getElementType() : type);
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
  for (const ExportType &type :
       llvm::concat<const ExportType>(exported.arguments, exported.results))
    types.push_back(type.describe(storage));
  description.types = keep<kin_export_type>(storage, types);
  for (Type type : function.getArgumentTypes())
    addSlot(type);
  for (Type type : function.getResultTypes())
    addSlot(type);
  description.num_arguments = std::ssize(exported.arguments);
  description.num_results = std::ssize(exported.results);
  description.num_variants = 1;
  description.variants = &variant;
}

std::unique_ptr<LoadedFunction>
LoadedFunction::compile(ModuleOp module, StringRef name,
                        const LoweringOptions &options,
                        ArrayRef<std::string> sharedLibraries,
                        bool borrowsResources, TimingScope &timing) {
  OwningOpRef<ModuleOp> copy = module.clone();
  func::FuncOp entry = findEntry(*copy, name);
  std::optional<ModuleHardware> hardware =
      entry ? ModuleHardware::get(*copy) : std::nullopt;
  if (!hardware)
    return nullptr;
  FailureOr<Export> exported = describeExport(entry, *hardware);
  if (failed(exported))
    return nullptr;
  auto function = std::make_unique<LoadedFunction>();
  function->describe(*exported);

  PassManager pm(module.getContext());
  pm.enableTiming(timing);
  std::optional<CompiledEntry> code = compileEntry(entry, options, pm, timing);
  if (!code)
    return nullptr;
  function->facts = code->facts;
  if (borrowsResources)
    code->tables.allowBorrowing();
  TimingScope phase = timing.nest("Link");
  function->executable = Executable::load(std::move(*code), sharedLibraries);
  if (!function->executable)
    return nullptr;
  function->variant.entry = function->executable->getEntry();
  return function;
}
