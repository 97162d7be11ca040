//===- CInterface.cpp - The C interface of a module -----------------------===//

#include "Execution/Export/CInterface.h"

#include "Codegen/TypeSizes.h"
#include "Execution/Export/Embedded.h"
#include "Execution/Values/EntrySignature.h"
#include "Support/Errors.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

namespace {
struct CScalar {
  StringLiteral source, tag, name;
};
} // namespace

/// C99 has no 16-bit floats, so those are passed as their bits.
static constexpr CScalar kScalars[] = {{"i1", "bool", "bool"},
                                       {"i8", "i8", "int8_t"},
                                       {"i16", "i16", "int16_t"},
                                       {"i32", "i32", "int32_t"},
                                       {"i64", "i64", "int64_t"},
                                       {"index", "i64", "int64_t"},
                                       {"ui8", "u8", "uint8_t"},
                                       {"ui16", "u16", "uint16_t"},
                                       {"ui32", "u32", "uint32_t"},
                                       {"ui64", "u64", "uint64_t"},
                                       {"f16", "f16", "uint16_t"},
                                       {"bf16", "bf16", "uint16_t"},
                                       {"f32", "f32", "float"},
                                       {"f64", "f64", "double"},
                                       {"complex<f32>", "c64", "kin_c64"},
                                       {"complex<f64>", "c128", "kin_c128"}};

std::string ExportType::getCName() const {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return scalar.str();
  return llvm::formatv("kin_{0}array{1}_{2}", driver.empty() ? "" : "device_",
                       memref.getRank(), tag);
}

kin_export_type ExportType::describe(llvm::BumpPtrAllocator &storage) const {
  auto memref = dyn_cast<MemRefType>(type);
  Type element = memref ? memref.getElementType() : type;
  auto keep = [&](StringRef text) {
    return llvm::StringSaver(storage).save(text).data();
  };
  kin_export_type described = {};
  described.name = keep(llvm::to_string(written));
  described.is_value = isa<TensorType>(written);
  described.rank = memref ? memref.getRank() : int64_t{KIN_EXPORT_SCALAR};
  described.element_bytes = *getElementBytes(element);
  described.alignment =
      described.element_bytes / (isa<ComplexType>(element) ? 2 : 1);
  if (!memref)
    return described;

  described.sizes = memref.getShape().copy(storage).data();
  if (!memref.getLayout().isIdentity()) {
    auto [strides, offset] = memref.getStridesAndOffset();
    described.strides = ArrayRef(strides).copy(storage).data();
    described.offset = ShapedType::isStatic(offset) ? offset : 0;
  }
  if (!driver.empty())
    described.device = new (storage)
        kin_device_id{keep(driver), getDevice(memref).getOrdinal()};
  return described;
}

static llvm::Expected<ExportType>
getExportType(Type written, const ModuleHardware &hardware) {
  Type type = getBufferType(written);
  auto memref = dyn_cast<MemRefType>(type);
  if (isa<UnrankedMemRefType>(type) || (memref && !memref.isStrided()))
    return makeError("an exported array needs a rank and a strided layout");
  DeviceAttr device = getDevice(type);
  if (memref && memref.getMemorySpace() && !device)
    return makeError("an exported array must be in the memory of the host or "
                     "of a #kin.device");

  std::string spelling =
      llvm::to_string(memref ? memref.getElementType() : type);
  StringRef source = spelling;
  if (source.starts_with("si"))
    source = source.drop_front();
  const CScalar *scalar = llvm::find_if(
      kScalars, [&](const CScalar &known) { return known.source == source; });
  if (scalar == std::end(kScalars))
    return makeError("an export can exchange only i1, integers of 8, 16, 32 or "
                     "64 bits, index, f16, bf16, f32, f64, complex f32 or f64, "
                     "and memrefs and dense tensors of those; change it, or "
                     "make the function private");
  return ExportType{type, written, scalar->tag, scalar->name,
                    device ? lookupDriver(type.getContext(),
                                          hardware.lookup(device.getHardware()))
                           : ""};
}

FailureOr<Export> kin::describeExport(func::FuncOp function,
                                      const ModuleHardware &hardware) {
  const HardwareNode &node = hardware.getHardware(function);
  if (function->hasAttr(KinDialect::kHardwareAttrName) &&
      node.getBackend() != kHostBackend)
    return emitError(function.getLoc(), "cannot export @")
           << function.getName() << ", which is pinned to " << node.getName()
           << "; make it private, and call it from the host";

  Export result = {function, "", {}, function.getNumArguments()};
  if (failed(EntrySignature(function).checkTypes([&](Type type) {
        return getExportType(type, hardware)
            .moveInto(result.types.emplace_back());
      })))
    return failure();
  return result;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

std::string kin::toIdentifier(StringRef name) {
  std::string identifier = name.str();
  for (char &letter : identifier)
    if (!llvm::isAlnum(letter))
      letter = '_';
  return identifier;
}

std::vector<std::string> CInterface::getNames() const {
  std::vector<std::string> names = {getFreeName()};
  for (const Export &function : functions)
    names.push_back(function.name);
  return names;
}

/// Who has each name that an export cannot.
static llvm::StringMap<std::string> findTakenNames(ModuleOp module) {
  llvm::StringMap<std::string> owners;
  GlobalSymbols runtime = listRuntimeSymbols();
  runtime.defined.insert_range(runtime.undefined);
  for (StringRef name : runtime.defined.keys())
    owners[name] = "a symbol that Kin's runtime uses";
  for (auto function : module.getOps<FunctionOpInterface>())
    if (function.isExternal())
      owners[function.getName()] = "a function that the module declares";
  return owners;
}

/// A caller that counts on such a function to release an array would leak it.
static void warnOfDeviceDeallocs(func::FuncOp function, StringRef freeName) {
  for (Value argument : function.getArguments())
    for (Operation *user : argument.getUsers())
      if (isa<memref::DeallocOp>(user) && getDevice(argument.getType()))
        emitWarning(user->getLoc(), "an export only borrows its arguments, so "
                                    "this frees nothing when C calls it; use ")
            << freeName;
}

FailureOr<CInterface> CInterface::find(ModuleOp module,
                                       const ModuleHardware &hardware,
                                       StringRef prefix) {
  Location nowhere = UnknownLoc::get(module.getContext());
  if (prefix.empty() || llvm::isDigit(prefix[0]) ||
      toIdentifier(prefix) != prefix)
    return emitError(nowhere, "the prefix '")
           << prefix << "' is not a C identifier";

  CInterface interface = {prefix.str(), {}};
  llvm::StringMap<std::string> owners = findTakenNames(module);
  if (auto [owner, isNew] = owners.try_emplace(
          interface.getFreeName(), "the function that releases arrays");
      !isNew)
    return emitError(nowhere, "cannot export ")
           << interface.getFreeName() << ", which is the name of "
           << owner->second << "; choose another --prefix";
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic() || function.isExternal() ||
        llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<ItemType>))
      continue;
    FailureOr<Export> described = describeExport(function, hardware);
    if (failed(described))
      return failure();
    described->name = interface.prefix + "_" + toIdentifier(function.getName());
    auto [owner, isNew] = owners.try_emplace(
        described->name, "the export of @" + function.getName().str());
    if (!isNew)
      return emitError(function.getLoc(), "cannot export @")
             << function.getName() << " as " << described->name
             << ", which is the name of " << owner->second << "; rename it";
    warnOfDeviceDeallocs(function, interface.getFreeName());
    interface.functions.push_back(std::move(*described));
  }
  if (interface.functions.empty())
    return emitError(module.getLoc(), "there is no public func.func to export");
  return interface;
}
