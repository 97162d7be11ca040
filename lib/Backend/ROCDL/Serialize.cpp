//===- Serialize.cpp - From the ROCDL dialect to a code object ------------===//

#include "Backend/ROCDL/Serialize.h"

#include "Backend/Common/DeviceCode.h"
#include "LLVMIR/Modules.h"
#include "Support/Errors.h"
#include "Toolkit/Toolkit.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace mlir::kin;
using rocdl::Chip;

static constexpr StringLiteral kTriple = "amdgcn-amd-amdhsa";

/// The newest version that ROCm 5 knows, and later ones still load. It fixes
/// where a kernel finds the shape of its launch, so ROCm's bitcode must
/// be told the same.
static constexpr uint32_t kCodeObjectVersion = 500;
static constexpr StringLiteral kVersionFlag = "amdhsa_code_object_version";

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
                         "1," + std::to_string(rocdl::kMaxGroupItems));
  }
}

static LogicalResult linkFiles(DeviceCode &code) {
  FailureOr<std::vector<LinkedFile>> files = code.readLinkedFiles();
  if (failed(files))
    return failure();
  // Bitcode that cannot be read stays, for the linker to say why.
  llvm::erase_if(*files, [](const LinkedFile &file) {
    StringRef contents = file.contents->getBuffer();
    auto arch = llvm::kin::getBitcodeArch(contents);
    return llvm::identify_magic(contents) != llvm::file_magic::bitcode ||
           (arch && arch != llvm::Triple::amdgcn &&
            arch != llvm::Triple::UnknownArch);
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

static FailureOr<std::string> compile(DeviceCode &code, const Chip &chip,
                                      Location location) {
  describeFunctions(code.getModule());
  if (failed(linkFiles(code)))
    return failure();
  for (std::string name : {"ocml", "ockl"})
    if (failed(code.linkVendorBitcode("__" + name + "_", [&] {
          return rocm::findBitcode(name + ".bc");
        })))
      return failure();
  defineControls(code.getModule(), chip);
  if (failed(code.optimize()) || failed(code.verifyDefined()))
    return failure();
  FailureOr<std::string> object = code.emit(llvm::CodeGenFileType::ObjectFile);
  if (failed(object))
    return failure();

  FailureOr<std::string> image = reportError(
      location,
      runTool(rocm::findLinker(),
              {"-shared", "--no-undefined", kToolInput, "-o", kToolOutput},
              *object, "o"));
  if (failed(image) || failed(code.dump("hsaco", *image)))
    return failure();
  return image;
}

gpu::ObjectAttr rocdl::serialize(gpu::GPUModuleOp module, const Chip &chip,
                                 const DeviceOptions &options) {
  CodeTarget target;
  target.triple = kTriple;
  target.chip = chip.name;
  target.features = "+wavefrontsize" + std::to_string(chip.wavefrontSize);
  std::unique_ptr<DeviceCode> code =
      DeviceCode::translate(module, target, options);
  if (!code)
    return nullptr;
  FailureOr<std::string> image = compile(*code, chip, module.getLoc());
  if (failed(image))
    return nullptr;
  MLIRContext *context = module.getContext();
  return gpu::ObjectAttr::get(
      ROCDL::ROCDLTargetAttr::get(context, /*optLevel=*/3, kTriple, chip.name,
                                  target.features,
                                  std::to_string(kCodeObjectVersion)),
      gpu::CompilationTarget::Binary, StringAttr::get(context, *image));
}
