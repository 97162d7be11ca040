//===- ROCDLBackend.cpp - The back end for AMD's GPUs ---------------------===//

#include "Backend/Common/DeviceCode.h"
#include "Backend/Common/Stages.h"
#include "LLVMIR/Modules.h"
#include "Support/Errors.h"
#include "Toolkit/Toolkit.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Target/LLVM/ROCDL/Target.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "llvm/Config/Targets.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kMaxGroupItems = 1024;
static constexpr StringLiteral kTriple = "amdgcn-amd-amdhsa";

/// The newest version that ROCm 5 knows, and later ones still load. It fixes
/// where a kernel finds the shape of its launch, so ROCm's bitcode must
/// be told the same.
static constexpr uint32_t kCodeObjectVersion = 500;
static constexpr StringLiteral kVersionFlag = "amdhsa_code_object_version";

namespace {
struct Chip {
  /// Such as "gfx90a".
  StringRef name;
  amdgpu::Chipset version;
  unsigned wavefrontSize;
};
} // namespace

/// Nothing unless LLVM knows the chip, and it is gfx900 or later.
static std::optional<Chip> getChip(StringRef name) {
  llvm::AMDGPU::GPUKind kind = llvm::AMDGPU::parseArchAMDGCN(name);
  FailureOr<amdgpu::Chipset> version = amdgpu::Chipset::parse(name);
  if (kind == llvm::AMDGPU::GK_NONE || failed(version) ||
      version->majorVersion < 9)
    return std::nullopt;
  bool isNarrow =
      llvm::AMDGPU::getArchAttrAMDGCN(kind) & llvm::AMDGPU::FEATURE_WAVE32;
  return Chip{name, *version, isNarrow ? 32U : 64U};
}

static void emitNoChip(const HardwareNode &node, Location location) {
  SmallVector<StringRef> known;
  for (const HardwareNode *other :
       getExtensions(location.getContext()).hardware.getNodes())
    if (other->getBackend() == node.getBackend() && getChip(other->getChip()))
      known.push_back(other->getName());
  if (node.getChip().empty())
    emitError(location, "cannot compile for ")
        << node.getName() << ", which has no chip; name one of "
        << llvm::join(known, ", ");
  else
    emitError(location, "the chip of ")
        << node.getName() << " is '" << node.getChip()
        << "', which is unknown; expected one from gfx900 on, such as "
        << llvm::join(known, ", ");
}

/// In ROCm 5.2, the sine of every finite f16 is NaN, and `expm1` drops the sign
/// of a zero. So f16 is computed in f32, as on other devices.
static void correctMathOp(Operation *op) {
  Value result = op->getResult(0), x = op->getOperand(0);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type type = result.getType();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  if (getElementTypeOrSelf(type).isF16() &&
      op->hasTrait<OpTrait::SameOperandsAndResultType>() &&
      !isa<math::FmaOp>(op)) {
    auto vector = dyn_cast<VectorType>(type);
    Type wide = vector ? Type(vector.clone(b.getF32Type())) : b.getF32Type();
    for (OpOperand &operand : op->getOpOperands())
      operand.set(arith::ExtFOp::create(b, wide, operand.get()));
    result.setType(wide);
    b.setInsertionPointAfter(op);
    result = arith::TruncFOp::create(b, type, result);
  }
  b.setInsertionPointAfterValue(result);
  if (isa<math::ExpM1Op>(op))
    result = math::CopySignOp::create(b, result, x);
  for (OpOperand *use : uses)
    use->set(result);
}

static DeviceTarget describeTarget(amdgpu::Chipset chipset) {
  DeviceTarget target;
  target.spaces.stack = ROCDL::ROCDLDialect::kPrivateMemoryAddressSpace;
  target.correctMathOp = correctMathOp;
  target.atomics.deviceScope = "agent";
  // LLVM makes a loop of whichever the chip has no instruction for.
  target.atomics.hasFloatAtomic = [](arith::AtomicRMWKind kind, FloatType) {
    using Kind = arith::AtomicRMWKind;
    return llvm::is_contained({Kind::addf, Kind::maxnumf, Kind::minnumf}, kind);
  };
  target.populatePatterns = [chipset](LLVMTypeConverter &converter,
                                      RewritePatternSet &patterns,
                                      ConversionTarget &legal) {
    // These include the calls of ROCm's bitcode.
    populateGpuToROCDLConversionPatterns(converter, patterns,
                                         gpu::amd::Runtime::Unknown, chipset);
    legal.addLegalDialect<ROCDL::ROCDLDialect>();
  };
  return target;
}

/// Without these promises LLVM makes most atomics loops of compare-and-swap.
/// They hold for the driver's blocks, which are coarse-grained and on the card.
static void allowHardwareAtomics(llvm::Function &function) {
  llvm::MDNode *holds = llvm::MDNode::get(function.getContext(), {});
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (!atomic)
      continue;
    atomic->setMetadata("amdgpu.no.fine.grained.memory", holds);
    atomic->setMetadata("amdgpu.no.remote.memory", holds);
    // On some chips this one flushes subnormals, as NVIDIA's does.
    if (atomic->getOperation() == llvm::AtomicRMWInst::FAdd &&
        atomic->getType()->isFloatTy())
      atomic->setMetadata("amdgpu.ignore.denormal.mode", holds);
  }
}

static void describeFunctions(llvm::Module &module) {
  for (llvm::Function &function : module) {
    allowHardwareAtomics(function);
    // Upstream assumes at most 256 work items, and a larger launch would fail.
    if (function.hasKernelCallingConv() &&
        !function.hasMetadata("reqd_work_group_size"))
      function.addFnAttr("amdgpu-flat-work-group-size",
                         "1," + std::to_string(kMaxGroupItems));
  }
}

static LogicalResult linkFiles(DeviceCode &code) {
  FailureOr<std::vector<LinkedFile>> files = code.readLinkedFiles();
  if (failed(files))
    return failure();
  llvm::erase_if(*files, [](const LinkedFile &file) {
    return !llvm::kin::isBitcodeFor(file.contents->getBuffer(),
                                    llvm::Triple::amdgcn);
  });
  if (failed(code.link(*files)))
    return failure();

  // Later versions keep a launch's shape in the same place.
  auto *version = llvm::mdconst::extract_or_null<llvm::ConstantInt>(
      code.getModule().getModuleFlag(kVersionFlag));
  if (!version || version->getZExtValue() >= kCodeObjectVersion)
    return success();
  return emitError(files->front().declaration->getLoc(), "cannot link ")
         << describeAll(*files, ", ")
         << ": the code is for an old version of code object; compile it with "
            "-mcode-object-version=5";
}

/// Defines the constants that steer ROCm's bitcode. ROCm has a file for
/// each value, but none for a chip that is newer than itself.
static void defineControls(llvm::Module &module, const Chip &chip) {
  const amdgpu::Chipset &isa = chip.version;
  const std::pair<StringRef, unsigned> controls[] = {
      {"__oclc_ABI_version", kCodeObjectVersion},
      {"__oclc_ISA_version",
       isa.majorVersion * 1000 + isa.minorVersion * 100 + isa.steppingVersion},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_daz_opt", 0},
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0},
      {"__oclc_wavefrontsize64", chip.wavefrontSize == 64},
      {"__oclc_wavefrontsize_log2", llvm::Log2_32(chip.wavefrontSize)}};
  for (auto [name, value] : controls) {
    llvm::GlobalVariable *control = module.getNamedGlobal(name);
    if (!control || !control->getValueType()->isIntegerTy())
      continue;
    control->setInitializer(
        llvm::ConstantInt::get(control->getValueType(), value));
    control->setConstant(true);
  }
  module.setModuleFlag(llvm::Module::Error, kVersionFlag, kCodeObjectVersion);
}

static gpu::ObjectAttr compile(gpu::GPUModuleOp module, const Chip &chip,
                               const DeviceOptions &options) {
  std::string features = "+wavefrontsize" + std::to_string(chip.wavefrontSize);
  DeviceCode code(module, {kTriple, chip.name, features}, options);
  if (failed(code.translate()))
    return nullptr;
  describeFunctions(code.getModule());
  if (failed(linkFiles(code)))
    return nullptr;
  for (std::string name : {"ocml", "ockl"})
    if (failed(code.linkVendorBitcode("__" + name + "_", [&] {
          return rocm::findBitcode(name + ".bc");
        })))
      return nullptr;
  defineControls(code.getModule(), chip);
  if (failed(code.optimize()) || failed(code.verifyDefined()))
    return nullptr;
  FailureOr<gpu::KernelTableAttr> metadata = code.addNarrowKernels();
  if (failed(metadata))
    return nullptr;
  FailureOr<std::string> object = code.emit(llvm::CodeGenFileType::ObjectFile);
  if (failed(object))
    return nullptr;

  FailureOr<std::string> image = reportError(
      module.getLoc(),
      runTool(rocm::findLinker(),
              {"-shared", "--no-undefined", kToolInput, "-o", kToolOutput},
              *object, "o"));
  if (failed(image) || failed(code.dump("hsaco", *image)))
    return nullptr;
  MLIRContext *context = module.getContext();
  return gpu::ObjectAttr::get(
      ROCDL::ROCDLTargetAttr::get(context, /*optLevel=*/3, kTriple, chip.name,
                                  features, std::to_string(kCodeObjectVersion)),
      gpu::CompilationTarget::Binary, StringAttr::get(context, *image),
      /*properties=*/nullptr, *metadata);
}

namespace {
class ROCDLBackend : public GPUBackend {
public:
  StringRef getName() const override { return "rocdl"; }
  StringRef getDriver() const override { return "hip"; }
  SmallVector<StringRef> getFormats() const override { return {"hsaco"}; }

  GPULimits getLimits(const HardwareNode &node) const override {
    std::optional<Chip> chip = getChip(node.getChip());
    // A launch counts its work items, not its groups, in 32 bits.
    return {.grid = {UINT32_MAX / kMaxGroupItems, 65535, 65535},
            .block = {kMaxGroupItems, kMaxGroupItems, kMaxGroupItems},
            .subgroupSize = chip ? chip->wavefrontSize : 0,
            .hasRecursion = true,
            .hasPlainAddresses = true};
  }

  bool canTakeChip(const HardwareNode &node, StringRef chip) const override {
    return node.getChip().empty() && getChip(chip);
  }

  bool canLink(StringRef contents) const override {
    return llvm::kin::getBitcodeArch(contents) == llvm::Triple::amdgcn;
  }

  std::optional<std::vector<std::string>> getTools() const override {
    return keepFound(rocm::findBitcode("ocml.bc"), rocm::findBitcode("ockl.bc"),
                     rocm::findLinker());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getDeviceDialects(registry);
    registerROCDLDialectTranslation(registry);
    ROCDL::registerROCDLTargetInterfaceExternalModels(registry);
  }

  void buildModulePipeline(OpPassManager &pm, const HardwareNode &node,
                           const DeviceOptions &options) const override {
    if (std::optional<Chip> chip = getChip(node.getChip()))
      addDeviceLowering(pm, describeTarget(chip->version), options);
  }

  gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const HardwareNode &node,
                            const DeviceOptions &options) const override {
    if (std::optional<Chip> chip = getChip(node.getChip()))
      return compile(module, *chip, options);
    emitNoChip(node, module.getLoc());
    return nullptr;
  }
};
} // namespace

namespace mlir::kin {
void registerROCDLBackend(DialectRegistry &registry) {
#if LLVM_HAS_AMDGPU_TARGET
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  // For the inline assembly of linked code.
  LLVMInitializeAMDGPUAsmParser();
#endif
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addBackend(context, std::make_unique<ROCDLBackend>());
  });
}
} // namespace mlir::kin
