//===- KinDialect.cpp - The Kin dialect -----------------------------------===//

#include "kin/Dialect/Kin.h"

#include "Dialect/Assignment.h"
#include "Dialect/Guards.h"
#include "Support/Spelling.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::kin;

#include "kin/Dialect/KinDialect.cpp.inc"
#include "kin/Dialect/KinInterfaces.cpp.inc"

namespace {
/// Writes the version of the format, and refuses a later one. Types and
/// attributes are written as text, so their syntax is part of the format.
struct KinBytecodeInterface : BytecodeDialectInterface {
  explicit KinBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  /// Any change that an earlier release could not read raises this, and adds
  /// frozen files to test/Compatibility. An op's properties are stored by
  /// position, so adding one needs a reader for the earlier layout too.
  static constexpr uint64_t kVersion = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kVersion)
      return std::make_unique<DialectVersion>();
    reader.emitError()
        << "this bytecode is from a newer Kin: its format has version "
        << version << ", and this release reads up to version " << kVersion
        << "; upgrade Kin";
    return nullptr;
  }
};

struct KinInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// A site takes its meaning from the function around it, so it may move only
  /// to a function that is marked alike.
  bool isLegalToInline(Operation *op, Region *destination, bool,
                       IRMapping &) const final {
    if (!isa<DispatchSite>(op))
      return true;
    auto from = op->getParentOfType<func::FuncOp>();
    auto to = destination->getParentOfType<func::FuncOp>();
    return from && to &&
           llvm::all_of(ArrayRef{KinDialect::kHardwareAttrName,
                                 KinDialect::kResolvedAttrName},
                        [&](StringRef mark) {
                          return from->getAttr(mark) == to->getAttr(mark);
                        });
  }
};
} // namespace

void KinDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "kin/Dialect/KinOps.cpp.inc"
      >();
  addInterfaces<KinBytecodeInterface, KinInlinerInterface>();
  attachBufferizationModels();
}

static bool isLinkedFile(Attribute entry) {
  auto bytes = dyn_cast<DenseIntElementsAttr>(entry);
  return isa<StringAttr>(entry) ||
         (bytes && !bytes.isSplat() && bytes.getElementType().isInteger(8));
}

LogicalResult KinDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  StringRef name = attribute.getName();
  auto require = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitError() << "'" << name << "' must be " << what;
  };
  bool isHardware = isa<HardwareAttr>(attribute.getValue());
  bool isUnit = isa<UnitAttr>(attribute.getValue());
  bool onFunction = isa<FunctionOpInterface>(op);

  if (name == kHardwareAttrName)
    return require(
        isHardware &&
            (onFunction || isPlaceable(op) ||
             isa<ModuleOp, func::CallOp, gpu::GPUModuleOp, gpu::BinaryOp>(op)),
        "a #kin.hardware<...> on a function or a module, or on a linalg op or "
        "a counted loop that yields no array");
  if (name == kPatternAttrName)
    return failure(failed(require(isUnit && isa<func::FuncOp>(op),
                                  "a unit attribute on a func.func")) ||
                   failed(verifyPattern(cast<func::FuncOp>(op))));
  if (name == kGuardAttrName)
    return require(onFunction ? isUnit
                              : isa<FlatSymbolRefAttr>(attribute.getValue()) &&
                                    isa<OverloadOp, IntrinsicOp>(op),
                   "a symbol on an overload");
  if (name == kOnHostAttrName)
    return require(isa<StringAttr>(attribute.getValue()) && onFunction,
                   "a string on a function");
  if (name == kVendorAttrName)
    return require(isa<IntegerAttr>(attribute.getValue()) && onFunction,
                   "a number on a function");
  if (name == kOverwrittenAttrName)
    return require(isa<DenseI64ArrayAttr>(attribute.getValue()) &&
                       isa<LaunchOp>(op),
                   "an array of numbers on a kin.launch");
  if (name == kHostAttrName)
    return require(isHardware && isa<ModuleOp>(op),
                   "a #kin.hardware<...> on a module");
  if (name == kLiteralAttrName || name == kSerialAttrName ||
      name == kSettledAttrName || name == kCountAttrName ||
      name == kInOrderAttrName || name == kTemporaryAttrName ||
      name == kStaysAttrName || name == kWhileGuardedAttrName ||
      name == kIndependentAttrName || name == kInvariantAttrName)
    return require(isUnit, "a unit attribute");
  if (name == kCheckBarriersAttrName)
    return require(isUnit && isa<LaunchOp>(op),
                   "a unit attribute on a kin.launch");
  if (name == kAssignAttrName)
    return require(isUnit && isa<MapOp>(op), "a unit attribute on a kin.map");
  if (name == kInPlaceAttrName)
    return require(isUnit && isAssignment(op),
                   "a unit attribute beside 'kin.assign'");
  if (name == kCheckedAttrName &&
      op->getName().getDialectNamespace() == "linalg")
    return require(isUnit, "a unit attribute");
  if (name == kResolvedAttrName || name == kCheckedAttrName)
    return require(isUnit && onFunction, "a unit attribute on a function");
  if (name == kSourceAttrName)
    return require(isa<FlatSymbolRefAttr>(attribute.getValue()) && onFunction,
                   "a symbol on a function");
  if (name == kProvidedAttrName)
    return require(isa<StringAttr>(attribute.getValue()) && isa<Overload>(op),
                   "a string on an overload");
  if (name == kDeviceAttrName)
    return require(isa<DeviceAttr>(attribute.getValue()) &&
                       isa<gpu::LaunchFuncOp>(op),
                   "a #kin.device<...> on a gpu.launch_func");
  auto text = dyn_cast<StringAttr>(attribute.getValue());
  if (name == kPrangeAttrName) {
    auto loop = dyn_cast<scf::ParallelOp>(op);
    return require(text && (text == "checked" || text == "trusted") && loop &&
                       loop.getNumLoops() == 1,
                   "\"checked\" or \"trusted\", on an scf.parallel of one "
                   "dimension");
  }
  if (name == kStepAttrName || name == kDependenceAttrName)
    return require(text != nullptr, "a string");
  if (name == kOrderAttrName)
    return require(text && symbolizeMemoryOrder(text), "the name of an order");
  if (name == kScopeAttrName)
    return require(text && symbolizeMemoryScope(text), "the name of a scope");
  auto list = dyn_cast<ArrayAttr>(attribute.getValue());
  if (name == kMovesAttrName)
    return require(list && llvm::all_of(list, llvm::IsaPred<MoveAttr>),
                   "an array of #kin.move<...>");
  if (name == kPresentAttrName)
    return require(list && llvm::all_of(list, llvm::IsaPred<PresentAttr>) &&
                       isa<ModuleOp>(op),
                   "an array of #kin.present<...> on a module");
  if (name == kLibrariesAttrName)
    return require(list && llvm::all_of(list, llvm::IsaPred<StringAttr>) &&
                       isa<ModuleOp>(op),
                   "an array of strings on a module");
  if (name == kNeedsAttrName)
    return require(list && llvm::all_of(list, llvm::IsaPred<StringAttr>) &&
                       isa<gpu::BinaryOp>(op),
                   "an array of strings on a gpu.binary");
  if (name == kLinkAttrName)
    return require(list && !list.empty() && llvm::all_of(list, isLinkedFile) &&
                       onFunction && cast<FunctionOpInterface>(op).isExternal(),
                   "an array of file names on a function without a body");

  SpellingSuggestion suggestion(name);
  for (StringRef known : {kHardwareAttrName, kLinkAttrName, kLiteralAttrName,
                          kPatternAttrName, kStaysAttrName})
    suggestion.consider(known);
  return op->emitError() << "unknown attribute '" << name << "'"
                         << suggestion.format();
}

Extensions &kin::getExtensions(MLIRContext *context) {
  return context->getOrLoadDialect<KinDialect>()->getExtensions();
}

LogicalResult kin::addHardware(MLIRContext *context, const HardwareSpec &spec) {
  if (llvm::Error error = getExtensions(context).hardware.add(spec).takeError())
    return emitError(UnknownLoc::get(context),
                     llvm::toString(std::move(error)));
  return success();
}
