//===- JitLink.cpp - Calls NVIDIA's linker and compiler -------------------===//

#include "Backend/NVVM/JitLink.h"

#include "LLVMIR/Modules.h"
#include "Toolkit/Toolkit.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::nvvm;

/// PTX starts with `.version`, after any comments.
static bool isPTX(StringRef text) {
  for (;;) {
    text = text.ltrim();
    if (text.starts_with("//"))
      text = text.split('\n').second;
    else if (text.starts_with("/*"))
      text = text.split("*/").second;
    else
      return text.starts_with(".version");
  }
}

std::optional<FileKind> nvvm::identify(StringRef contents) {
  if (contents.starts_with("\xed\x43\x4e\x7f"))
    return FileKind::LTOIR;
  if (contents.starts_with("\x50\xed\x55\xba"))
    return FileKind::Fatbin;
  if (contents.starts_with(llvm::ELF::ElfMagic) &&
      contents.size() >= sizeof(llvm::ELF::Elf64_Ehdr) &&
      llvm::support::endian::read16le(
          &contents.data()[offsetof(llvm::ELF::Elf64_Ehdr, e_machine)]) ==
          llvm::ELF::EM_CUDA)
    return FileKind::Cubin;
  if (llvm::kin::isBitcodeFor(contents,
                              {llvm::Triple::nvptx, llvm::Triple::nvptx64}))
    return FileKind::Bitcode;
  return isPTX(contents) ? std::optional(FileKind::PTX) : std::nullopt;
}

/// Reads what the functions `<getter>Size` and `<getter>` give for `object`.
static std::string readBytes(const SharedObject &api, const Twine &getter,
                             void *object) {
  size_t size = 0;
  if (api.call(getter + "Size", object, &size) != 0)
    return "";
  std::string bytes(size, '\0');
  return api.call(getter, object, bytes.data()) == 0 ? bytes : "";
}

static std::string readText(const SharedObject &api, const Twine &getter,
                            void *object) {
  return StringRef(readBytes(api, getter, object)).rtrim('\0').str();
}

/// `status` is an `nvJitLinkResult`.
static std::string describeFailure(int status, StringRef log) {
  constexpr int kOutdatedLinker = 14;
  std::string reason =
      log.empty() ? "nvJitLink failed with status " + std::to_string(status)
                  : log.str();
  if (status == kOutdatedLinker)
    reason += "; it is too new, so install a later CUDA toolkit";
  return reason;
}

/// nvJitLink trusts the sizes in a header, and would read beyond the file.
static bool isCutShort(const LinkInput &input) {
  using namespace llvm::support::endian;
  StringRef bytes = input.contents;
  if (input.kind == FileKind::Fatbin)
    return bytes.size() < 16 ||
           read64le(&bytes.data()[8]) >
               bytes.size() -
                   std::min<size_t>(read16le(&bytes.data()[6]), bytes.size());
  if (input.kind != FileKind::Cubin)
    return false;
  auto file =
      llvm::expectedToOptional(llvm::object::ELF64LEFile::create(bytes));
  return !file || !llvm::expectedToOptional(file->sections()) ||
         !llvm::expectedToOptional(file->program_headers());
}

llvm::Expected<std::string> nvvm::link(ArrayRef<LinkInput> inputs,
                                       StringRef chip, LinkMode mode) {
  llvm::Expected<SharedObject> api = cuda::load(cuda::findJitLink());
  if (!api)
    return api.takeError();
  std::string architecture = ("-arch=" + chip).str();
  SmallVector<const char *> options = {architecture.c_str()};
  if (mode != LinkMode::Separate)
    // A linked file may bring megabytes of tables, of which a kernel reads few.
    options.append({"-lto", "-optimize-unused-variables"});
  if (mode == LinkMode::WholeToPTX)
    options.push_back("-ptx");

  void *linker = nullptr;
  llvm::scope_exit destroy([&] {
    if (linker)
      api->call("nvJitLinkDestroy", &linker);
  });
  auto fail = [&](ArrayRef<LinkInput> culprits, int status) {
    std::string log =
        linker ? readText(*api, "nvJitLinkGetErrorLog", linker) : "";
    auto names = llvm::map_range(
        culprits, [](const LinkInput &input) { return StringRef(input.name); });
    return llvm::createStringError(
        "cannot link " + llvm::join(names, " and ") + " for " + chip + ": " +
        describeFailure(status, StringRef(log).trim()));
  };

  if (int status = api->call("nvJitLinkCreate", &linker,
                             uint32_t(options.size()), options.data()))
    return fail(inputs.drop_front(), status);
  for (const LinkInput &input : inputs) {
    if (isCutShort(input))
      return llvm::createStringError("cannot link " + input.name +
                                     ": the file is cut short");
    // It reads PTX up to a zero.
    std::string bytes = input.contents.str();
    if (int status = api->call("nvJitLinkAddData", linker, int(input.kind),
                               bytes.c_str(), bytes.size(), input.name.c_str()))
      return fail(input, status);
  }
  if (int status = api->call("nvJitLinkComplete", linker))
    return fail(inputs.drop_front(), status);
  std::string linked = mode == LinkMode::WholeToPTX
                           ? readText(*api, "nvJitLinkGetLinkedPtx", linker)
                           : readBytes(*api, "nvJitLinkGetLinkedCubin", linker);
  // Some failures are only logged.
  if (linked.empty() ||
      StringRef(readText(*api, "nvJitLinkGetErrorLog", linker))
          .contains_insensitive("error"))
    return fail(inputs.drop_front(), 0);
  return linked;
}

llvm::Expected<std::string> nvvm::compileToLTOIR(StringRef legacyIR,
                                                 StringRef chip) {
  llvm::Expected<SharedObject> api = cuda::load(cuda::findLibNVVM());
  if (!api)
    return api.takeError();
  std::unique_ptr<llvm::MemoryBuffer> libdevice;
  if (legacyIR.contains("__nv_")) {
    FoundFile path = cuda::findLibdevice();
    if (!path)
      return path.takeError();
    auto contents = llvm::MemoryBuffer::getFile(*path);
    if (!contents)
      return llvm::createFileError(*path, contents.getError());
    libdevice = std::move(*contents);
  }

  void *program = nullptr;
  if (api->call("nvvmCreateProgram", &program) != 0)
    return llvm::createStringError("libNVVM cannot start");
  llvm::scope_exit destroy([&] { api->call("nvvmDestroyProgram", &program); });
  std::string architecture = ("-arch=compute" + chip.drop_front(2)).str();
  const char *options[] = {architecture.c_str(), "-gen-lto"};
  if (api->call("nvvmAddModuleToProgram", program, legacyIR.data(),
                legacyIR.size(), "kernels") != 0 ||
      (libdevice && api->call("nvvmLazyAddModuleToProgram", program,
                              libdevice->getBufferStart(),
                              libdevice->getBufferSize(), "libdevice") != 0) ||
      api->call("nvvmCompileProgram", program, int(std::size(options)),
                &options[0]) != 0)
    return llvm::createStringError(
        "libNVVM failed: " +
        StringRef(readText(*api, "nvvmGetProgramLog", program)).trim());
  return readBytes(*api, "nvvmGetCompiledResult", program);
}
