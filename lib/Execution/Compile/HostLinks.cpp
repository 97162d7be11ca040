//===- HostLinks.cpp - The files that the host's code links ---------------===//

#include "Execution/Compile/HostLinks.h"

#include "LLVMIR/Modules.h"
#include "Support/Errors.h"
#include "kin/Backend/GPUBackend.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/Object/ObjectFile.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;
using llvm::file_magic;
using llvm::Triple;

static LogicalResult cannotLink(Location location, StringRef name,
                                Error error) {
  return emitError(location, "cannot link ")
         << name << ": " << StringRef(toString(std::move(error))).trim().str();
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// The architecture that `file` is for. It is `host` if the file does not say.
static Expected<Triple::ArchType> getArch(llvm::MemoryBufferRef file,
                                          Triple::ArchType host) {
  switch (llvm::identify_magic(file.getBuffer())) {
  case file_magic::bitcode: {
    Expected<std::string> triple = llvm::getBitcodeTargetTriple(file);
    if (!triple)
      return triple.takeError();
    return triple->empty() ? host : Triple(*triple).getArch();
  }
  case file_magic::elf_relocatable:
  case file_magic::elf_shared_object: {
    auto object = llvm::object::ObjectFile::createObjectFile(file);
    if (!object)
      return object.takeError();
    return (*object)->getArch();
  }
  case file_magic::archive:
    // The linker judges its members.
    return host;
  default:
    return makeError("it is not an object, an archive, a shared library or "
                     "LLVM bitcode");
  }
}

static bool isForLoader(const llvm::GlobalVariable &global) {
  return global.isThreadLocal() || global.getName() == "llvm.global_ctors" ||
         global.getName() == "llvm.global_dtors";
}

LogicalResult HostLinks::addFile(LinkedFile &linked, const HardwareTree &tree,
                                 const Triple &triple) {
  Location location = linked.declaration->getLoc();
  StringRef contents = linked.contents->getBuffer();
  auto fail = [&](Error error) {
    return cannotLink(location, linked.describe(), std::move(error));
  };
  auto isForDevice = [&](const HardwareNode *node) {
    const GPUBackend *backend = lookupGPUBackend(location.getContext(), *node);
    return backend && backend->canLink(contents);
  };
  Expected<Triple::ArchType> arch = getArch(*linked.contents, triple.getArch());
  // Bitcode that cannot be read may be the host's.
  file_magic magic = llvm::identify_magic(contents);
  if (!arch && magic != file_magic::bitcode &&
      llvm::any_of(tree.getNodes(), isForDevice)) {
    consumeError(arch.takeError());
    return success();
  }
  if (!arch)
    return fail(arch.takeError());
  if (*arch != triple.getArch() || llvm::any_of(files, [&](const File &file) {
        return file.contents->getBuffer() == contents;
      }))
    return success();

  Kind kind = Kind::Object;
  if (magic == file_magic::elf_shared_object) {
    kind = Kind::SharedObject;
    if (linked.path.empty())
      return fail(makeError("a shared library must be a file"));
  } else if (magic == file_magic::bitcode) {
    kind = Kind::Bitcode;
    llvm::LLVMContext context;
    auto module = llvm::parseBitcodeFile(*linked.contents, context);
    if (Error error = module ? llvm::kin::verify(**module) : module.takeError())
      return fail(std::move(error));
    needsLoader |= llvm::any_of((*module)->globals(), isForLoader);
  }
  if (Error error = symbols.add(*linked.contents))
    return fail(std::move(error));
  files.push_back({kind, linked.path, linked.describe(),
                   std::move(linked.contents), location});
  return success();
}

static LogicalResult emitUndefined(Operation *declaration, StringRef name,
                                   const Triple &triple) {
  FailureOr<std::vector<LinkedFile>> named = readLinkedFiles(declaration);
  if (failed(named))
    return failure();
  return emitError(declaration->getLoc(), "undefined symbol '")
         << name << "'; no " << triple.getArchName() << " code in "
         << describeAll(*named, " or ") << " defines it";
}

LogicalResult HostLinks::add(ArrayRef<Operation *> declarations,
                             const HardwareTree &tree, const Triple &triple) {
  FailureOr<std::vector<LinkedFile>> all = readLinkedFiles(declarations);
  if (failed(all))
    return failure();
  for (LinkedFile &file : *all)
    if (failed(addFile(file, tree, triple)))
      return failure();
  for (Operation *declaration : declarations) {
    StringRef name = SymbolTable::getSymbolName(declaration);
    if (!symbols.defined.contains(name))
      return emitUndefined(declaration, name, triple);
    functions.push_back(name.str());
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Bitcode
//===----------------------------------------------------------------------===//

/// Drops what bitcode that was meant for a program assumes of its addresses.
static void makePositionIndependent(llvm::Module &module) {
  module.setModuleFlag(llvm::Module::Max, "PIE Level", 0U);
  for (llvm::GlobalValue &value : module.global_values())
    value.setDSOLocal(value.isImplicitDSOLocal());
}

static Error merge(llvm::MemoryBufferRef bitcode, llvm::Module &module) {
  auto other = llvm::parseBitcodeFile(bitcode, module.getContext());
  if (!other)
    return other.takeError();
  makePositionIndependent(**other);
  return llvm::kin::linkInto(module, std::move(*other));
}

LogicalResult HostLinks::mergeBitcode(llvm::Module &module) {
  for (const File &file : files)
    if (file.kind == Kind::Bitcode)
      if (Error error = merge(*file.contents, module))
        return cannotLink(file.location, file.name, std::move(error));
  return success();
}

LogicalResult HostLinks::addObject(llvm::Module &module,
                                   HostCompiler &compiler) {
  std::unique_ptr<llvm::MemoryBuffer> object = compiler.emitObject(module);
  if (!object)
    return failure();
  Location location = files.front().location;
  // Before any archive whose members it needs.
  files.insert(files.begin(),
               {Kind::Object, "", "", std::move(object), location});
  return success();
}

LogicalResult HostLinks::compileBitcode(HostCompiler &compiler) {
  std::unique_ptr<llvm::Module> module = compiler.createModule();
  if (failed(mergeBitcode(*module)))
    return failure();
  if (module->empty() && module->global_empty())
    return success();
  compiler.optimize(*module);
  return addObject(*module, compiler);
}

LogicalResult HostLinks::addTable(HostCompiler &compiler) {
  if (!hasObjects())
    return success();
  std::unique_ptr<llvm::Module> module = compiler.createModule();
  auto *type = llvm::FunctionType::get(
      llvm::Type::getVoidTy(module->getContext()), /*isVarArg=*/false);
  SmallVector<llvm::Constant *> addresses;
  for (StringRef name : functions)
    addresses.push_back(cast<llvm::Constant>(
        module->getOrInsertFunction(name, type).getCallee()));
  llvm::Constant *value = llvm::ConstantStruct::getAnon(addresses);
  module->getOrInsertGlobal(kTableName, value->getType())
      ->setInitializer(value);
  return addObject(*module, compiler);
}

//===----------------------------------------------------------------------===//
// Machine code
//===----------------------------------------------------------------------===//

bool HostLinks::hasObjects() const {
  return llvm::any_of(
      files, [](const File &file) { return file.kind == Kind::Object; });
}

SmallVector<std::pair<StringRef, Location>>
HostLinks::getSharedObjects() const {
  SmallVector<std::pair<StringRef, Location>> paths;
  for (const File &file : files)
    if (file.kind == Kind::SharedObject)
      paths.emplace_back(file.path, file.location);
  return paths;
}

void HostLinks::addTo(SystemLinker &linker) const {
  for (const File &file : files) {
    if (file.kind == Kind::SharedObject)
      linker.addSharedObject(file.path);
    else if (file.kind == Kind::Object && file.path.empty())
      linker.addContents(file.contents->getBuffer());
    else if (file.kind == Kind::Object)
      linker.addFile(file.path);
  }
}

LogicalResult HostLinks::emitLinkError(Error error, Location fallback) const {
  SmallVector<StringRef> names;
  for (const File &file : files)
    if (!file.name.empty())
      names.push_back(file.name);
  if (names.empty())
    return cannotLink(fallback, "the module", std::move(error));
  return cannotLink(files.front().location, llvm::join(names, ", "),
                    std::move(error));
}
