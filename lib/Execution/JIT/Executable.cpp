//===- Executable.cpp - Compiled code loaded into this process ------------===//

#include "Execution/JIT/Executable.h"

#include "Execution/JIT/SymbolFinder.h"
#include "Support/Errors.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Object/ObjectFile.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

/// Only ORC's linker. `LLJIT` would compile start-up code of its own each time.
struct Executable::Linker {
  explicit Linker(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), layer(session) {
    session.setErrorReporter(
        [this](Error error) { cause = toString(std::move(error)); });
  }

  // Nobody is left to tell if the code cannot be unmapped.
  ~Linker() { consumeError(session.endSession()); }

  Expected<std::vector<PackedEntry>>
  link(std::unique_ptr<llvm::MemoryBuffer> object, orc::SymbolMap imports,
       size_t numEntries);

  /// The address of `name`, or null.
  Expected<const void *> find(StringRef name, const CompiledEntries &code);

  SymbolFinder symbols;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> constants;
  /// Why linking failed. The lookup that starts it only says that it did.
  std::string cause;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
};

Expected<std::vector<Executable::PackedEntry>>
Executable::Linker::link(std::unique_ptr<llvm::MemoryBuffer> object,
                         orc::SymbolMap imports, size_t numEntries) {
  orc::JITDylib &dylib = session.createBareJITDylib("kin");
  if (Error error = dylib.define(orc::absoluteSymbols(std::move(imports))))
    return error;
  if (Error error = layer.add(dylib, std::move(object)))
    return error;
  std::vector<PackedEntry> entries;
  for (size_t index : llvm::seq(numEntries)) {
    auto symbol = session.lookup({&dylib}, getPackedEntryName(index));
    if (!symbol) {
      std::string message = toString(symbol.takeError());
      return llvm::createStringError(cause.empty() ? message : cause);
    }
    entries.push_back(symbol->toPtr<PackedEntry>());
  }
  return entries;
}

Expected<const void *> Executable::Linker::find(StringRef name,
                                                const CompiledEntries &code) {
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  if (Error error = code.constants.load(name).moveInto(bytes))
    return error;
  if (!bytes)
    return symbols.find(name);
  return constants.emplace_back(std::move(bytes))->getBufferStart();
}

/// The symbols that `object` needs from elsewhere.
static Expected<std::vector<StringRef>>
findImports(llvm::MemoryBufferRef object) {
  using llvm::object::SymbolRef;
  auto file = llvm::object::ObjectFile::createObjectFile(object);
  if (!file)
    return file.takeError();
  std::vector<StringRef> names;
  for (const SymbolRef &symbol : (*file)->symbols()) {
    uint32_t flags = 0;
    StringRef name;
    if (Error error = joinErrors(symbol.getFlags().moveInto(flags),
                                 symbol.getName().moveInto(name)))
      return error;
    // The linker makes the table of addresses itself.
    if ((flags & SymbolRef::SF_Undefined) && name != "_GLOBAL_OFFSET_TABLE_")
      names.push_back(name);
  }
  return names;
}

/// One error names the first of `names`, and its notes name the others.
static void emitUndefined(ArrayRef<StringRef> names,
                          const CompiledEntries &code) {
  auto locate = [&](StringRef name) {
    // What lowering declares has no line of its own.
    LocationAttr declared = code.declarations.lookup(name);
    auto place = declared ? declared.findInstanceOf<FileLineColLoc>() : nullptr;
    return place && place.getLine() > 0 ? Location(declared) : code.location;
  };
  InFlightDiagnostic error = emitError(locate(names.front()))
                             << "undefined symbol '" << names.front()
                             << "'; name the library that defines it with "
                                "--shared-libs";
  for (StringRef name : names.drop_front())
    error.attachNote(locate(name)) << "'" << name << "' is undefined too";
}

static LogicalResult loadSharedObjects(SymbolFinder &symbols,
                                       const CompiledEntries &code,
                                       ArrayRef<std::string> sharedObjects) {
  auto paths = code.links.getSharedObjects();
  for (StringRef path : sharedObjects)
    paths.emplace_back(path, UnknownLoc::get(code.location.getContext()));
  for (auto [path, location] : paths)
    if (failed(reportError(location, symbols.addSharedObject(path))))
      return failure();
  if (code.links.hasObjects())
    if (Error error = symbols.addObjects(code.links, kLinkTableName))
      return code.links.emitLinkError(std::move(error), code.location);
  return success();
}

std::optional<Executable>
Executable::load(CompiledEntries code, ArrayRef<std::string> sharedObjects) {
  auto fail = [&](Error error) {
    emitError(code.location) << "cannot link: " << toString(std::move(error));
    return std::nullopt;
  };
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return fail(process.takeError());
  auto linker = std::make_shared<Linker>(std::move(*process));
  if (failed(loadSharedObjects(linker->symbols, code, sharedObjects)))
    return std::nullopt;

  Expected<std::vector<StringRef>> names = findImports(*code.object);
  if (!names)
    return fail(names.takeError());
  orc::SymbolMap imports;
  SmallVector<StringRef> undefined;
  for (StringRef name : *names) {
    Expected<const void *> address = linker->find(name, code);
    if (!address)
      return fail(address.takeError());
    if (!*address)
      undefined.push_back(name);
    imports[linker->session.intern(name)] = orc::ExecutorSymbolDef::fromPtr(
        *address, llvm::JITSymbolFlags::Exported);
  }
  // Merged bitcode has no location but its file.
  for (StringRef name : undefined) {
    if (code.links.needs(name) && !code.declarations.contains(name)) {
      (void)code.links.emitLinkError(makeError("undefined symbol '{0}'", name),
                                     code.location);
      return std::nullopt;
    }
  }
  if (!undefined.empty()) {
    emitUndefined(undefined, code);
    return std::nullopt;
  }

  Executable executable;
  executable.linker = linker;
  if (Error error = linker
                        ->link(std::move(code.object), std::move(imports),
                               code.facts.size())
                        .moveInto(executable.entries))
    return fail(std::move(error));
  return executable;
}
