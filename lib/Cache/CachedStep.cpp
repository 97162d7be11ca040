//===- CachedStep.cpp - A step of compilation that may be skipped ---------===//

#include "Cache/CachedStep.h"

#include "Dialect/Link.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/HashBuilder.h"

#include <link.h>

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;

#define DEBUG_TYPE "kin-cache"

STATISTIC(NumHits, "Steps whose code was in the cache");
STATISTIC(NumMisses, "Steps whose code was not in the cache");

using Digest = llvm::HashBuilder<llvm::BLAKE3, llvm::endianness::native>;

namespace {
/// Hashes what is written, so that a module's resources are not copied.
class HashingStream : public raw_ostream {
public:
  HashingStream() : raw_ostream(/*unbuffered=*/true) {}
  std::string finish() { return llvm::toHex(hasher.final()); }

private:
  void write_impl(const char *data, size_t size) override {
    hasher.update(StringRef(data, size));
    position += size;
  }
  uint64_t current_pos() const override { return position; }

  llvm::BLAKE3 hasher;
  uint64_t position = 0;
};
} // namespace

/// Stands for a file that is too large to read on every run.
static void addIdentity(Digest &digest, const Twine &path) {
  fs::file_status status;
  digest.add(path.str());
  if (!fs::status(path, status))
    digest.add(status.getUniqueID().getFile(), status.getSize(),
               status.getLastModificationTime().time_since_epoch().count());
}

//===----------------------------------------------------------------------===//
// The compiler
//===----------------------------------------------------------------------===//

/// The hash that the linker left in a loaded file; empty if there is none.
static StringRef findBuildID(const dl_phdr_info &file) {
  for (const auto &segment : ArrayRef(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align != 4)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
    auto *next = reinterpret_cast<char *>(file.dlpi_addr + segment.p_vaddr);
    for (const char *end = next + segment.p_memsz; next < end;) {
      const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(next);
      char *name = next + sizeof *note;
      char *contents = name + llvm::alignTo(note->n_namesz, 4);
      if (note->n_type == NT_GNU_BUILD_ID && StringRef(name, 3) == "GNU")
        return {contents, note->n_descsz};
      next = contents + llvm::alignTo(note->n_descsz, 4);
    }
  }
  return "";
}

static bool holds(const dl_phdr_info &file, const void *address) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(address) - file.dlpi_addr;
  return llvm::any_of(ArrayRef(file.dlpi_phdr, file.dlpi_phnum),
                      [&](const auto &segment) {
                        return segment.p_type == PT_LOAD &&
                               offset - segment.p_vaddr < segment.p_memsz;
                      });
}

/// Covers the files that Kin, LLVM, MLIR and each dialect were loaded from.
static void addBuild(Digest &digest, MLIRContext *context) {
  SmallVector<const void *> addresses = {
      reinterpret_cast<const void *>(&findBuildID),
      reinterpret_cast<const void *>(&llvm::object::parseBuildID),
      reinterpret_cast<const void *>(&writeBytecodeToFile)};
  for (Dialect *dialect : context->getLoadedDialects())
    addresses.push_back(dialect->getTypeID().getAsOpaquePointer());
  auto visit = [&](const dl_phdr_info &file) {
    if (llvm::none_of(addresses, [&](auto *at) { return holds(file, at); }))
      return;
    if (StringRef id = findBuildID(file); !id.empty())
      digest.add(id);
    else
      addIdentity(digest, *file.dlpi_name ? file.dlpi_name : "/proc/self/exe");
  };
  dl_iterate_phdr(
      [](dl_phdr_info *file, size_t, void *callback) {
        (*static_cast<decltype(visit) *>(callback))(*file);
        return 0;
      },
      &visit);
}

//===----------------------------------------------------------------------===//
// The input
//===----------------------------------------------------------------------===//

static void addTree(Digest &digest, const HardwareTree &tree) {
  for (const HardwareNode *node : tree.getNodes()) {
    digest.add(node->getName(),
               node->getParent() ? node->getParent()->getName() : "",
               node->getBackend(), node->getTriple(), node->getChip(),
               node->getVectorBits(), node->getVectorRegisters(),
               node->getCacheBytes(), node->getDriverVersion());
    for (Capability capability :
         llvm::enum_seq_inclusive(Capability::F16, Capability::OrderedAtomics,
                                  llvm::force_iteration_on_noniterable_enum))
      digest.add(node->has(capability));
  }
}

/// The tools of the back ends that `input` names, if they all list theirs.
static std::optional<std::vector<std::string>>
findTools(Operation *input, const HardwareTree &tree) {
  SetVector<const Backend *> backends;
  bool isKnown = true;
  AttrTypeWalker walker;
  walker.addWalk([&](HardwareAttr name) {
    // Only a nested module can name a node that the tree lacks.
    const HardwareNode *node = tree.lookup(name.getName());
    isKnown &= node != nullptr;
    if (node && !node->getBackend().empty() &&
        node->getBackend() != kHostBackend)
      backends.insert(lookupBackend(input->getContext(), *node));
  });
  input->walk([&](Operation *op) {
    walker.walk(op->getAttrDictionary());
    for (Type type : op->getResultTypes())
      walker.walk(type);
  });

  std::vector<std::string> tools;
  for (const Backend *backend : backends) {
    const GPUBackend *gpu = backend ? backend->asGPU() : nullptr;
    auto own = gpu ? gpu->getTools() : std::nullopt;
    if (!own)
      return std::nullopt;
    llvm::append_range(tools, *own);
  }
  return isKnown ? std::optional(tools) : std::nullopt;
}

static std::vector<std::string> findLinkedFiles(Operation *input) {
  std::vector<std::string> paths;
  input->walk([&](FunctionOpInterface function) {
    if (auto list =
            function->getAttrOfType<ArrayAttr>(KinDialect::kLinkAttrName))
      for (Attribute entry : list)
        if (auto path = dyn_cast<StringAttr>(entry))
          paths.push_back(resolveLinkPath(function, path));
  });
  llvm::sort(paths);
  paths.erase(llvm::unique(paths), paths.end());
  return paths;
}

std::string CachedStep::describeFiles() const {
  Digest digest;
  for (const std::string &path : linkedFiles) {
    auto contents = llvm::MemoryBuffer::getFile(path);
    digest.add(path, static_cast<bool>(contents),
               contents ? (*contents)->getBuffer() : "");
  }
  for (const std::string &path : tools)
    addIdentity(digest, path);
  return llvm::toHex(digest.final());
}

CachedStep::CachedStep(Operation *input, const ModuleHardware &hardware,
                       const CacheOptions &options, const DeviceOptions &device,
                       ArrayRef<std::string> settings)
    : context(input->getContext()) {
  if (!options.isEnabled() || !device.dumpDirectory.empty())
    return;
  auto found = findTools(input, hardware.getTree());
  HashingStream bytecode;
  if (!found || failed(writeBytecodeToFile(input, bytecode)))
    return;
  tools = std::move(*found);
  linkedFiles = findLinkedFiles(input);
  files = describeFiles();

  Digest digest;
  digest.add(bytecode.finish(), files, device.format,
             device.inlineThreshold.has_value(),
             device.inlineThreshold.value_or(0), device.embedsBitcode);
  digest.addRange(settings);
  addTree(digest, hardware.getTree());
  addBuild(digest, context);
  key = llvm::toHex(digest.final(), /*LowerCase=*/true);
  cache = Cache::open(options);
}

std::optional<std::vector<std::string>> CachedStep::load() {
  if (!cache)
    return std::nullopt;
  listener.emplace(context, [this](Diagnostic &) {
    hasEmittedDiagnostic = true;
    // It goes on to the next handler.
    return failure();
  });
  std::optional<std::vector<std::string>> parts = cache->load(key);
  ++(parts ? NumHits : NumMisses);
  LLVM_DEBUG(llvm::dbgs() << (parts ? "hit " : "miss ") << key << "\n");
  return parts;
}

void CachedStep::store(ArrayRef<StringRef> parts) {
  if (!cache || hasEmittedDiagnostic || describeFiles() != files)
    return;
  LLVM_DEBUG(llvm::dbgs() << "storing " << key << "\n");
  if (!cache->store(key, parts))
    emitWarning(UnknownLoc::get(context),
                "this code is larger than the whole cache, so it is compiled "
                "every time; raise KIN_CACHE_SIZE");
}
