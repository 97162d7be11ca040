//===- SystemLinker.cpp - Links with the system's C compiler --------------===//

#include "Execution/Compile/SystemLinker.h"

#include "Support/Errors.h"
#include "Support/Tool.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;
namespace objcopy = llvm::objcopy;
namespace object = llvm::object;

//===----------------------------------------------------------------------===//
// SystemLinker
//===----------------------------------------------------------------------===//

void SystemLinker::addSharedObject(StringRef path) {
  SmallString<128> absolute(path);
  // Without a current folder, the linker will fail and say so.
  std::ignore = fs::make_absolute(absolute);
  llvm::sys::path::remove_dots(absolute);
  sharedObjects.emplace_back(absolute);
}

void SystemLinker::addAbsentObject(StringRef soname,
                                   ArrayRef<StringRef> functions) {
  llvm::ifs::IFSStub &stub = absentObjects.emplace_back();
  stub.SoName = soname;
  stub.Target.Arch =
      llvm::ELF::convertTripleArchTypeToEMachine(triple.getArch());
  stub.Target.Endianness = llvm::ifs::IFSEndiannessType::Little;
  stub.Target.BitWidth = llvm::ifs::IFSBitWidthType::IFS64;
  for (StringRef name : functions)
    stub.Symbols.emplace_back(name.str()).Type = llvm::ifs::IFSSymbolType::Func;
}

bool kin::isForeign(const llvm::Triple &triple) {
  return triple.getArch() !=
         llvm::Triple(llvm::sys::getProcessTriple()).getArch();
}

std::string kin::getSleefPath() {
  StringRef bundle = getBundleFolder();
  return bundle.empty() ? KIN_SLEEF_PATH : (bundle + "/" + kSleefSoname).str();
}

/// Also adds the flags that make it link for `triple`.
static Expected<std::string> findCompiler(const llvm::Triple &triple,
                                          std::vector<std::string> &flags) {
  auto find = [](ArrayRef<StringRef> names) -> std::optional<std::string> {
    for (StringRef name : names)
      if (auto path = findTool(name); path && fs::can_execute(*path))
        return path;
    return std::nullopt;
  };
  if (std::string chosen = getVariable("KIN_CC"); !chosen.empty()) {
    if (auto path = find({chosen}))
      return *path;
    return makeError("KIN_CC is '{0}', which is not a program", chosen);
  }
  if (!isForeign(triple)) {
    if (auto path = find({"cc", "gcc", "clang", KIN_C_COMPILER}))
      return *path;
    return makeError(
        "there is no C compiler to link with; install one, or name "
        "it in KIN_CC");
  }
  std::string system = (triple.getArchName() + "-linux-gnu").str();
  if (auto path = find({system + "-gcc"}))
    return *path;
  // Only clang can have built the runtime for another architecture.
  llvm::append_values(flags, "--target=" + system, "-fuse-ld=lld");
  if (auto path = find({KIN_C_COMPILER, "clang"}))
    return *path;
  return makeError("there is no C compiler to link with; install {0}-gcc or "
                   "clang, or name one in KIN_CC",
                   system);
}

Expected<std::string> SystemLinker::run(ArrayRef<StringRef> compilerFlags,
                                        ArrayRef<StringRef> linkerFlags,
                                        StringRef script) const {
  std::vector<std::string> command(compilerFlags.begin(), compilerFlags.end());
  Expected<std::string> compiler = findCompiler(triple, command);
  if (!compiler)
    return compiler;
  llvm::append_values(command, "-o", kToolOutput.str());
  // `-Wl` would split a path at its commas, and the compiler would judge a file
  // by its extension.
  auto pass = [&](StringRef argument) {
    llvm::append_values(command, "-Xlinker", argument.str());
  };

  TemporaryFolder folder;
  pass("--start-group");
  for (auto [path, contents] : inputs) {
    if (path.empty())
      if (Error error =
              folder.add(Twine(command.size()) + ".o", contents).moveInto(path))
        return error;
    pass(path);
  }
  pass("--end-group");
  llvm::for_each(linkerFlags, pass);
  SmallVector<StringRef> arguments(command.begin(), command.end());
  return runTool(std::move(compiler), arguments, script, "map");
}

Expected<std::string>
SystemLinker::linkShared(ArrayRef<std::string> exports) const {
  SmallVector<StringRef> flags = {"--version-script", kToolInput,
                                  "--no-undefined", "--gc-sections",
                                  "--as-needed"};
  llvm::append_values(flags, "-z", "text", "-z", "noexecstack");
  llvm::SmallSetVector<StringRef, 4> folders;
  for (StringRef path : sharedObjects) {
    flags.push_back(path);
    folders.insert("$ORIGIN");
    folders.insert(llvm::sys::path::parent_path(path));
  }
  TemporaryFolder stubs;
  std::vector<std::string> stubPaths(absentObjects.size());
  for (auto [stub, path] : llvm::zip_equal(absentObjects, stubPaths)) {
    if (Error error = stubs.add(*stub.SoName, "").moveInto(path))
      return error;
    if (Error error = llvm::ifs::writeBinaryStub(path, stub))
      return error;
    flags.push_back(path);
    folders.insert("$ORIGIN");
  }
  for (StringRef folder : folders)
    llvm::append_values(flags, "-rpath", folder);
  llvm::append_values(flags, "-lm", "-ldl");
  return run({"-shared", "-pthread"}, flags,
             "{ global: " + llvm::join(exports, "; ") + "; local: *; };\n");
}

Expected<std::string>
SystemLinker::linkObject(ArrayRef<std::string> exports) const {
  // A later link would discard a group that it has seen, local names and all.
  Expected<std::string> merged =
      run({"-r", "-nostdlib"},
          {"-d", "--force-group-allocation", "-z", "noexecstack"}, "");
  if (!merged)
    return merged;
  auto binary = object::createBinary(llvm::MemoryBufferRef(*merged, ""));
  if (!binary)
    return binary.takeError();
  objcopy::ConfigManager config;
  for (StringRef name : exports)
    if (Error error = config.Common.SymbolsToKeepGlobal.addMatcher(
            objcopy::NameOrPattern::create(name, objcopy::MatchStyle::Literal,
                                           [](Error error) { return error; })))
      return error;
  std::string result;
  llvm::raw_string_ostream os(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **binary, os))
    return error;
  return result;
}

//===----------------------------------------------------------------------===//
// GlobalSymbols
//===----------------------------------------------------------------------===//

static Error addSymbol(GlobalSymbols &symbols,
                       const object::BasicSymbolRef &symbol) {
  std::string name;
  llvm::raw_string_ostream os(name);
  uint32_t flags = 0;
  if (Error error =
          joinErrors(symbol.getFlags().moveInto(flags), symbol.printName(os)))
    return error;
  if (flags & object::BasicSymbolRef::SF_Undefined)
    symbols.undefined.insert(name);
  else if (flags & object::BasicSymbolRef::SF_Global)
    symbols.defined.insert(name);
  return Error::success();
}

static Error addMembers(GlobalSymbols &symbols,
                        const object::Archive &archive) {
  Error status = Error::success();
  for (const object::Archive::Child &member : archive.children(status)) {
    Expected<llvm::MemoryBufferRef> contents = member.getMemoryBufferRef();
    if (Error error = contents ? symbols.add(*contents) : contents.takeError())
      return joinErrors(std::move(error), std::move(status));
  }
  return status;
}

Error GlobalSymbols::add(llvm::MemoryBufferRef file) {
  // An archive may hold other files too.
  if (llvm::identify_magic(file.getBuffer()) == llvm::file_magic::unknown)
    return Error::success();
  llvm::LLVMContext context;
  auto binary = object::createBinary(file, &context);
  if (!binary)
    return binary.takeError();
  if (auto *archive = dyn_cast<object::Archive>(binary->get()))
    return addMembers(*this, *archive);

  std::vector<object::BasicSymbolRef> symbols;
  auto *elf = dyn_cast<object::ELFObjectFileBase>(binary->get());
  if (elf && !elf->isRelocatableObject())
    llvm::copy(elf->getDynamicSymbolIterators(), std::back_inserter(symbols));
  else if (auto *other = dyn_cast<object::SymbolicFile>(binary->get()))
    llvm::copy(other->symbols(), std::back_inserter(symbols));
  for (const object::BasicSymbolRef &symbol : symbols)
    if (Error error = addSymbol(*this, symbol))
      return error;
  return Error::success();
}
