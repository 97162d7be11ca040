//===- Serialize.cpp - From the LLVM dialect to PTX or a cubin ------------===//
//
// The default format runs on every chip from the one that it was built for.
// That is PTX, or, where linked files cannot become one PTX module, a bundle
// that the driver links. What is made depends on the `kin.link` files:
//
//   none, or bitcode    LLVM links them, and writes PTX.
//   LTO-IR              libNVVM makes LTO-IR of Kin's code too, so that
//                       nvJitLink can inline. PTX if it can be, else a cubin.
//                       That PTX is as new as nvJitLink, so a cubin goes with
//                       it unless the driver is known to read it.
//   PTX or a cubin      A bundle, or a cubin if that is asked for.
//   a fatbin            Either of the last two, by what it holds.
//
//===----------------------------------------------------------------------===//

#include "Backend/NVVM/Steps.h"

#include "Backend/Common/DeviceCode.h"
#include "Backend/NVVM/Driver/Image.h"
#include "Backend/NVVM/JitLink.h"
#include "Support/Errors.h"
#include "Toolkit/Toolkit.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::nvvm;
using Format = gpu::CompilationTarget;

/// The driver supplies these.
static bool isSystemCall(StringRef name) {
  return llvm::is_contained({"vprintf", "malloc", "free", "__assertfail"},
                            name);
}

static bool hasUndefinedSymbol(StringRef ptx) {
  return llvm::any_of(llvm::split(ptx, '\n'), [](StringRef line) {
    if (!line.starts_with(".extern .func"))
      return line.starts_with(".extern .global") ||
             line.starts_with(".extern .const");
    line = line.trim().rtrim("(;");
    return !isSystemCall(line.substr(line.find_last_of(" )") + 1));
  });
}

static std::string spell(StringRef name) {
  std::string symbol(3 * name.size() + 1, '\0');
  kinrt_cuda_spell(name.data(), name.size(), symbol.data());
  return symbol.substr(0, symbol.find('\0'));
}

/// libdevice asks whether `sqrt` must be exact, and LLVM would answer no.
static void requireExactSquareRoots(llvm::Module &module) {
  llvm::Function *reflect = module.getFunction("__nvvm_reflect");
  if (!reflect)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(reflect->users())) {
    auto *call = dyn_cast<llvm::CallInst>(user);
    StringRef question;
    if (call && llvm::getConstantStringInfo(call->getOperand(0), question) &&
        question == "__CUDA_PREC_SQRT") {
      call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), 1));
      call->eraseFromParent();
    }
  }
}

/// LLVM writes the earliest version that the chip allows.
static void requireVersion(std::string &ptx, StringRef version) {
  constexpr StringLiteral kDirective = ".version ";
  size_t start = ptx.find(kDirective) + kDirective.size();
  StringRef written = StringRef(ptx).slice(start, ptx.find('\n', start));
  if (written.compare_numeric(version) < 0)
    ptx.replace(start, written.size(), version);
}

static std::string bundle(StringRef kind, ArrayRef<LinkInput> inputs) {
  std::string image = kind.str();
  for (const LinkInput &input : inputs) {
    kinrt_cuda_part part = {KINRT_CUDA_CUBIN, input.contents.size()};
    if (input.kind == FileKind::Fatbin)
      part.kind = KINRT_CUDA_FATBIN;
    else if (input.kind == FileKind::PTX)
      part = {KINRT_CUDA_PTX, part.size + 1};
    image.append(reinterpret_cast<const char *>(&part), sizeof part);
    size_t end = image.size() + llvm::alignTo(part.size, 8);
    image += input.contents;
    image.resize(end);
  }
  return image;
}

namespace {
class Serializer {
public:
  Serializer(gpu::GPUModuleOp source, StringRef chip, unsigned driverVersion,
             const DeviceOptions &options)
      : source(source), code(source, {kTriple, chip}, options), chip(chip),
        driverVersion(driverVersion), format(options.format) {}

  FailureOr<gpu::ObjectAttr> run();

private:
  LogicalResult readFiles();
  LogicalResult spellSymbols();
  LogicalResult measureParameters();
  FailureOr<std::string> compileToPTX();
  llvm::Expected<std::string> compileToLTOIR();
  FailureOr<gpu::ObjectAttr> packLinkedPTX(StringRef ptx);
  FailureOr<gpu::ObjectAttr> linkWithFiles();

  llvm::Expected<std::string> link(const LinkInput &kernels, LinkMode mode) {
    inputs.front() = kernels;
    return nvvm::link(inputs, chip, mode);
  }
  Location locateFiles() { return files.front().declaration->getLoc(); }
  gpu::ObjectAttr makeObject(Format kind, StringRef bytes) {
    MLIRContext *context = source.getContext();
    return gpu::ObjectAttr::get(
        NVVM::NVVMTargetAttr::get(context, /*optLevel=*/3, kTriple, chip), kind,
        StringAttr::get(context, bytes), /*properties=*/nullptr, metadata);
  }

  gpu::GPUModuleOp source;
  DeviceCode code;
  StringRef chip;
  unsigned driverVersion;
  StringRef format;
  gpu::KernelTableAttr metadata;
  bool hasLargeParameters = false;
  /// The `kin.link` files that LLVM cannot read.
  std::vector<LinkedFile> files;
  /// A place for Kin's own code, and then those files.
  SmallVector<LinkInput> inputs{LinkInput()};
};
} // namespace

/// Links the bitcode, and keeps the rest. A declaration may also name files for
/// other back ends.
LogicalResult Serializer::readFiles() {
  FailureOr<std::vector<LinkedFile>> all = code.readLinkedFiles();
  if (failed(all))
    return failure();
  auto getKind = [](const LinkedFile &file) {
    return identify(file.contents->getBuffer());
  };
  for (Operation *declaration : getLinkedDeclarations(source)) {
    FailureOr<std::vector<LinkedFile>> own = readLinkedFiles(declaration);
    if (failed(own))
      return failure();
    if (llvm::none_of(*own, getKind))
      return emitError(declaration->getLoc(), "cannot link ")
             << own->front().describe() << " for " << chip
             << "; expected PTX, LTO-IR, a fatbin, a cubin or bitcode for "
             << kTriple;
  }

  std::vector<LinkedFile> bitcode;
  for (LinkedFile &file : *all) {
    std::optional<FileKind> kind = getKind(file);
    if (kind == FileKind::Bitcode) {
      bitcode.push_back(std::move(file));
    } else if (kind) {
      inputs.push_back({file.describe(), *kind, file.contents->getBuffer()});
      files.push_back(std::move(file));
    }
  }
  return code.link(bitcode);
}

/// PTX allows few characters in a name. LLVM renames only private symbols to
/// suit it, and ends the process for the others.
LogicalResult Serializer::spellSymbols() {
  for (llvm::Function &function : code.getModule()) {
    std::string name = function.getName().str();
    if (function.hasKernelCallingConv())
      function.setName(spell(name));
    else if (function.isDeclaration() && !function.isIntrinsic() &&
             !function.use_empty() && spell(name) != name)
      return emitError(code.locate(name), "CUDA cannot link the name '")
             << name << "'; expected a name that C allows";
  }
  return success();
}

LogicalResult Serializer::measureParameters() {
  constexpr uint64_t kBytesBefore81 = 4352, kMostBytes = 32764;
  const llvm::DataLayout &layout = code.getModule().getDataLayout();
  for (llvm::Function &function : code.getModule()) {
    if (!function.hasKernelCallingConv())
      continue;
    uint64_t bytes = 0;
    for (llvm::Type *type : function.getFunctionType()->params())
      bytes = llvm::alignTo(bytes, layout.getABITypeAlign(type)) +
              layout.getTypeAllocSize(type);
    if (bytes > kMostBytes)
      return emitError(code.locate(function.getName()),
                       "a CUDA kernel has at most ")
             << kMostBytes << " bytes of parameters, but this one needs "
             << bytes << "; pass its numbers in an array";
    hasLargeParameters |= bytes > kBytesBefore81;
  }
  return success();
}

FailureOr<std::string> Serializer::compileToPTX() {
  FailureOr<bool> hasLibdevice =
      code.linkVendorBitcode("__nv_", cuda::findLibdevice);
  if (failed(hasLibdevice))
    return failure();
  if (*hasLibdevice)
    requireExactSquareRoots(code.getModule());
  if (failed(code.optimize("default<O3>,function(infer-address-spaces)")) ||
      (files.empty() && failed(code.verifyDefined(isSystemCall))))
    return failure();
  // With other files, the result may come from LTO-IR that has no copies.
  if (files.empty()) {
    FailureOr<gpu::KernelTableAttr> narrow = code.addNarrowKernels();
    if (failed(narrow))
      return failure();
    metadata = *narrow;
  }
  spellOrderedAtomics(code.getModule());
  FailureOr<std::string> ptx = code.emit(llvm::CodeGenFileType::AssemblyFile);
  if (failed(ptx))
    return failure();
  if (hasLargeParameters)
    requireVersion(*ptx, "8.1");
  if (failed(code.dump("ptx", *ptx)))
    return failure();
  return ptx;
}

llvm::Expected<std::string> Serializer::compileToLTOIR() {
  llvm::Expected<std::string> text =
      printLegacyIR(*llvm::CloneModule(code.getModule()));
  if (!text)
    return text;
  // An earlier dump has found whether the folder can be written.
  (void)code.dump("llvm7.ll", *text);
  return nvvm::compileToLTOIR(*text, chip);
}

FailureOr<gpu::ObjectAttr> Serializer::packLinkedPTX(StringRef ptx) {
  FailureOr<unsigned> linkerVersion =
      reportError(locateFiles(), cuda::getJitLinkVersion());
  if (failed(linkerVersion) || failed(code.dump("ptx", ptx)))
    return failure();
  if (!format.empty() || driverVersion >= *linkerVersion)
    return makeObject(Format::Assembly, ptx);
  LinkInput text{"Kin's kernels", FileKind::PTX, ptx};
  FailureOr<std::string> cubin =
      reportError(locateFiles(), nvvm::link(text, chip, LinkMode::Separate));
  if (failed(cubin))
    return failure();
  return makeObject(
      Format::Offload,
      bundle(KINRT_CUDA_EITHER, {text, {text.name, FileKind::Cubin, *cubin}}));
}

FailureOr<gpu::ObjectAttr> Serializer::linkWithFiles() {
  auto hasFile = [&](FileKind kind) {
    return llvm::any_of(llvm::drop_begin(inputs), [&](const LinkInput &file) {
      return file.kind == kind;
    });
  };
  // Only LTO-IR is inlined into LTO-IR, and a fatbin may hold some.
  std::string ltoIR;
  if (hasFile(FileKind::LTOIR) || hasFile(FileKind::Fatbin)) {
    if (failed(code.optimize("function(scalarize-masked-mem-intrin)")))
      return failure();
    if (llvm::Error error = compileToLTOIR().moveInto(ltoIR))
      emitWarning(locateFiles(), "linked functions will not be inlined: ")
          << llvm::toString(std::move(error));
  }
  LinkInput whole{"Kin's kernels", FileKind::LTOIR, ltoIR};
  // If this fails, the link to a cubin says whether the files are at fault.
  if (!ltoIR.empty() && format != "cubin")
    if (auto ptx = llvm::expectedToOptional(link(whole, LinkMode::WholeToPTX));
        ptx && !hasUndefinedSymbol(*ptx))
      return packLinkedPTX(*ptx);

  FailureOr<std::string> ptx = compileToPTX();
  if (failed(ptx))
    return failure();
  LinkInput separate{whole.name, FileKind::PTX, *ptx};
  // With no LTO-IR at all, nvJitLink refuses to optimize.
  bool isWhole = !ltoIR.empty() || hasFile(FileKind::LTOIR);
  llvm::Expected<std::string> cubin =
      link(ltoIR.empty() ? separate : whole,
           isWhole ? LinkMode::Whole : LinkMode::Separate);
  if (!cubin && !isWhole && hasFile(FileKind::Fatbin)) {
    llvm::consumeError(cubin.takeError());
    isWhole = true;
    cubin = link(separate, LinkMode::Whole);
  }
  if (!cubin)
    return emitError(locateFiles(), llvm::toString(cubin.takeError()));
  if (format == "ptx") {
    if (hasUndefinedSymbol(*ptx))
      return emitError(
          locateFiles(),
          "PTX would leave linked functions undefined, since only "
          "bitcode and LTO-IR can be linked into it; emit a cubin");
    return makeObject(Format::Assembly, *ptx);
  }
  // The driver links all but LTO-IR.
  if (format.empty() && !hasFile(FileKind::LTOIR) &&
      (!isWhole ||
       llvm::expectedToOptional(link(separate, LinkMode::Separate))))
    return makeObject(Format::Offload, bundle(KINRT_CUDA_BUNDLE, inputs));
  return makeObject(Format::Binary, *cubin);
}

FailureOr<gpu::ObjectAttr> Serializer::run() {
  if (failed(code.translate()) || failed(measureParameters()) ||
      failed(spellSymbols()) || failed(readFiles()))
    return failure();
  if (!files.empty())
    return linkWithFiles();
  FailureOr<std::string> ptx = compileToPTX();
  if (failed(ptx))
    return failure();
  if (format != "cubin")
    return makeObject(Format::Assembly, *ptx);
  FailureOr<std::string> cubin = reportError(
      source.getLoc(),
      runTool(cuda::findPtxas(), {"-arch", chip, kToolInput, "-o", kToolOutput},
              *ptx, "ptx"));
  if (failed(cubin))
    return failure();
  return makeObject(Format::Binary, *cubin);
}

gpu::ObjectAttr nvvm::serialize(gpu::GPUModuleOp module, StringRef chip,
                                unsigned driverVersion,
                                const DeviceOptions &options) {
  return Serializer(module, chip, driverVersion, options)
      .run()
      .value_or(nullptr);
}
