//===- NVVMBackend.cpp - The back end for NVIDIA's GPUs -------------------===//

#include "Backend/Common/Stages.h"
#include "Backend/NVVM/JitLink.h"
#include "Backend/NVVM/Steps.h"
#include "Toolkit/Toolkit.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/TargetSelect.h"

#include <limits>

using namespace mlir;
using namespace mlir::kin;

/// The chips that LLVM 22 knows and that have ordered atomics, oldest first.
/// CUDA 13's tools lack the first two, which need none for plain PTX.
static constexpr StringRef kChips[] = {
    "sm_70", "sm_72", "sm_75",  "sm_80",  "sm_86",  "sm_87",  "sm_88",
    "sm_89", "sm_90", "sm_100", "sm_103", "sm_110", "sm_120", "sm_121"};

static StringRef getChip(const HardwareNode &node) {
  return node.getChip().empty() ? "sm_75" : node.getChip();
}

static bool isKnown(StringRef chip) {
  unsigned capability = cuda::parseComputeCapability(chip);
  if ((capability >= 90 && chip.ends_with("a")) ||
      (capability >= 100 && chip.ends_with("f")))
    chip = chip.drop_back();
  return llvm::is_contained(kChips, chip);
}

static DeviceTarget describeTarget() {
  DeviceTarget target;
  target.atomics.groupScope = "block";
  target.needsAlignedPairs = true;
  target.atomics.hasFloatAtomic = [](arith::AtomicRMWKind kind,
                                     FloatType type) {
    return kind == arith::AtomicRMWKind::addf && (type.isF32() || type.isF64());
  };
  target.populatePatterns = [](LLVMTypeConverter &converter,
                               RewritePatternSet &patterns,
                               ConversionTarget &legal) {
    // These include the calls of libdevice.
    populateGpuToNVVMConversionPatterns(converter, patterns);
    legal.addLegalDialect<NVVM::NVVMDialect>();
  };
  return target;
}

namespace {
class NVVMBackend : public GPUBackend {
public:
  StringRef getName() const override { return "nvvm"; }
  StringRef getDriver() const override { return "cuda"; }
  SmallVector<StringRef> getFormats() const override {
    return {"ptx", "cubin"};
  }

  GPULimits getLimits(const HardwareNode &) const override {
    return {.grid = {std::numeric_limits<int32_t>::max(), 65535, 65535},
            .block = {1024, 1024, 64},
            .subgroupSize = 32,
            .hasRecursion = true,
            .hasPlainAddresses = true};
  }

  /// The driver compiles PTX for any later chip, except PTX for "sm_90a" and
  /// its like, which runs on that chip, or for "sm_100f", on that family.
  bool runsOn(const HardwareNode &node, StringRef chip) const override {
    StringRef own = getChip(node);
    unsigned built = cuda::parseComputeCapability(own),
             present = cuda::parseComputeCapability(chip);
    if (!isKnown(own) || present < built)
      return false;
    if (own.ends_with("a"))
      return present == built;
    return !own.ends_with("f") || present / 10 == built / 10;
  }

  bool canTakeChip(const HardwareNode &node, StringRef chip) const override {
    StringRef own = node.getChip();
    // A suffix asks for instructions that the plain chip lacks.
    return isKnown(chip) &&
           (own.empty() || (llvm::isDigit(own.back()) && runsOn(node, chip)));
  }

  bool canLink(StringRef contents) const override {
    return nvvm::identify(contents).has_value();
  }

  std::optional<std::vector<std::string>> getTools() const override {
    return keepFound(cuda::findLibdevice(), cuda::findPtxas(),
                     cuda::findJitLink(), cuda::findLibNVVM());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getDeviceDialects(registry);
    registerNVVMDialectTranslation(registry);
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
  }

  void buildModulePipeline(OpPassManager &pm, const HardwareNode &,
                           const DeviceOptions &options) const override {
    addDeviceLowering(pm, describeTarget(), options);
  }

  gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const HardwareNode &node,
                            const DeviceOptions &options) const override {
    if (isKnown(getChip(node)))
      return nvvm::serialize(module, getChip(node), node.getDriverVersion(),
                             options);
    emitError(module.getLoc(), "the chip of ")
        << node.getName() << " is '" << node.getChip()
        << "', which is unknown; expected one of "
        << llvm::join(ArrayRef(kChips), ", ");
    return nullptr;
  }
};
} // namespace

namespace mlir::kin {
void registerNVVMBackend(DialectRegistry &registry) {
#if LLVM_HAS_NVPTX_TARGET
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
#endif
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addBackend(context, std::make_unique<NVVMBackend>());
  });
}
} // namespace mlir::kin
