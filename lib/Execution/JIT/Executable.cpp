//===- Executable.cpp - Compiled code loaded into this process ------------===//
//
// Symbols are found in linked objects, Kin's runtime, the user's shared
// objects, SLEEF and the C library, in that order. The rest of the process is
// not searched, so what a program links with does not depend on the tool that
// runs it.
//
//===----------------------------------------------------------------------===//

#include "Execution/JIT/Executable.h"

#include "Execution/Compile/SystemLinker.h"
#include "Execution/JIT/Debugging.h"
#include "Execution/JIT/Profile.h"
#include "Runtime/Arrays/Arrays.h"
#include "Runtime/Core/BFloat16.h"
#include "Runtime/Core/Interrupt.h"
#include "Runtime/Core/ModuleMemory.h"
#include "Runtime/Core/Stack.h"
#include "Runtime/Devices/Device.h"
#include "Support/SharedObject.h"
#include "Support/Tool.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Support/FileSystem.h"

#include <gnu/lib-names.h>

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
  ~Linker() {
    kin_release_module_memory(&memory);
    consumeError(session.endSession());
  }

  /// Loads a shared object of the user's.
  Error addSharedObject(StringRef path);
  /// Links and loads the objects of `links`. As a shared object they get their
  /// constructors and thread-local storage.
  Error addObjects(const HostLinks &links);
  /// The address of `name`, or null.
  Expected<const void *> find(StringRef name, const CompiledEntries &code);
  Expected<std::vector<PackedEntry>>
  link(std::unique_ptr<llvm::MemoryBuffer> object, orc::SymbolMap imports,
       size_t numEntries);

  std::vector<SharedObject> given;
  SharedObject objects;
  llvm::StringMap<void *> linked;
  /// These two are loaded on first use.
  std::optional<SharedObject> sleef;
  std::vector<SharedObject> system;

  std::vector<std::unique_ptr<llvm::MemoryBuffer>> constants;
  kin_module_memory memory = {};
  /// Why linking failed. The lookup that starts it only says that it did.
  std::string cause;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
};

/// The functions that are linked into the compiler.
static void *findBuiltin(StringRef name) {
  auto address = [](auto *function) {
    return reinterpret_cast<void *>(function);
  };
#define KIN_RUNTIME_FUNCTION(function) Case(#function, address(function))
  // clang-format off
  return StringSwitch<void *>(name)
      .KIN_RUNTIME_FUNCTION(kin_alloc)
      .KIN_RUNTIME_FUNCTION(kin_alloc_constant)
      .KIN_RUNTIME_FUNCTION(kin_alloc_temporary)
      .KIN_RUNTIME_FUNCTION(kin_array_read)
      .KIN_RUNTIME_FUNCTION(kin_call)
      .KIN_RUNTIME_FUNCTION(kin_claim)
      .KIN_RUNTIME_FUNCTION(kin_device_alloc)
      .KIN_RUNTIME_FUNCTION(kin_device_begin_call)
      .KIN_RUNTIME_FUNCTION(kin_device_constant)
      .KIN_RUNTIME_FUNCTION(kin_device_copy)
      .KIN_RUNTIME_FUNCTION(kin_device_free)
      .KIN_RUNTIME_FUNCTION(kin_device_launch)
      .KIN_RUNTIME_FUNCTION(kin_device_record)
      .KIN_RUNTIME_FUNCTION(kin_device_wait)
      .KIN_RUNTIME_FUNCTION(kin_fail)
      .KIN_RUNTIME_FUNCTION(kin_find_constant)
      .KIN_RUNTIME_FUNCTION(kin_free)
      .KIN_RUNTIME_FUNCTION(kin_get_num_threads)
      .KIN_RUNTIME_FUNCTION(kin_keep_constant)
      .KIN_RUNTIME_FUNCTION(kin_map_begin)
      .KIN_RUNTIME_FUNCTION(kin_map_chunk)
      .KIN_RUNTIME_FUNCTION(kin_map_end)
      .KIN_RUNTIME_FUNCTION(kin_parallel_for)
      .KIN_RUNTIME_FUNCTION(kin_poll)
      .KIN_RUNTIME_FUNCTION(kin_set_num_threads)
      .KIN_RUNTIME_FUNCTION(kin_stack_left)
      .KIN_RUNTIME_FUNCTION(kin_stack_limit)
      .KIN_RUNTIME_FUNCTION(kin_status)
      .Case("kin_start_step", address(Profile::startStep))
      .Case("kin_end_step", address(Profile::endStep))
      .Case("__truncdfbf2", address(kin_truncdfbf2))
      .Case("__truncsfbf2", address(kin_truncsfbf2))
      .Default(nullptr);
  // clang-format on
#undef KIN_RUNTIME_FUNCTION
}

static Expected<SharedObject> loadSharedObject(const std::string &path) {
  Expected<SharedObject> object = SharedObject::open(path);
  if (!object)
    return makeError("cannot load a shared library: {0}",
                     toString(object.takeError()));
  return object;
}

Error Executable::Linker::addSharedObject(StringRef path) {
  // Given a bare name, the loader would search everywhere but here.
  bool isHere = !path.contains('/') && llvm::sys::fs::exists(path);
  if (path.empty())
    return makeError("the path of a shared library is empty");
  return loadSharedObject((isHere ? "./" : "") + path.str())
      .moveInto(given.emplace_back());
}

Error Executable::Linker::addObjects(const HostLinks &links) {
  SystemLinker linker;
  links.addTo(linker);
  std::string contents, path;
  TemporaryFolder folder;
  if (Error error =
          linker.linkShared(HostLinks::kTableName.str()).moveInto(contents))
    return error;
  if (Error error = folder.add("linked.so", contents).moveInto(path))
    return error;
  if (Error error = loadSharedObject(path).moveInto(objects))
    return error;
  auto *addresses = static_cast<void **>(objects.find(HostLinks::kTableName));
  for (auto [index, name] : llvm::enumerate(links.getFunctions()))
    linked[name] = addresses[index];
  return Error::success();
}

Expected<const void *> Executable::Linker::find(StringRef name,
                                                const CompiledEntries &code) {
  if (name == KIN_MODULE_MEMORY_NAME)
    return &memory;
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  if (Error error = code.constants.load(name).moveInto(bytes))
    return error;
  if (bytes)
    return constants.emplace_back(std::move(bytes))->getBufferStart();
  if (void *address = linked.lookup(name))
    return address;
  if (void *address = findBuiltin(name))
    return address;
  for (const SharedObject &object : given)
    if (void *address = object.find(name))
      return address;

  if (name.starts_with("Sleef_")) {
    if (!sleef)
      if (Error error = loadSharedObject(getSleefPath()).moveInto(sleef))
        return error;
    return sleef->find(name);
  }

  // libgcc has the helpers that LLVM calls for f16, i128 and integer powers.
  if (system.empty())
    for (const char *path : {LIBM_SO, LIBC_SO, LIBGCC_S_SO})
      if (Error error = loadSharedObject(path).moveInto(system.emplace_back()))
        return error;
  for (const SharedObject &object : system) {
    if (void *address = object.find(name)) {
      // The process may have replaced it, as a sanitizer replaces `free`.
      void *replacement = dlsym(RTLD_DEFAULT, name.str().c_str());
      return replacement ? replacement : address;
    }
  }
  return nullptr;
}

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

/// One error names the first of `names`, and its notes name the others.
static LogicalResult emitUndefined(ArrayRef<StringRef> names,
                                   const CompiledEntries &code) {
  // Merged bitcode has no location but its file.
  for (StringRef name : names)
    if (code.links.needs(name) && !code.declarations.contains(name))
      return code.links.emitLinkError(makeError("undefined symbol '{0}'", name),
                                      code.location);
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
  return error;
}

FailureOr<Executable> Executable::load(CompiledEntries code,
                                       ArrayRef<std::string> sharedObjects) {
  auto fail = [&](Error error) -> LogicalResult {
    return emitError(code.location,
                     "cannot link: " + toString(std::move(error)));
  };
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return fail(process.takeError());
  auto linker = std::make_shared<Linker>(std::move(*process));
  auto paths = code.links.getSharedObjects();
  for (StringRef path : sharedObjects)
    paths.emplace_back(path, UnknownLoc::get(code.location.getContext()));
  for (auto [path, location] : paths)
    if (failed(reportError(location, linker->addSharedObject(path))))
      return failure();
  if (code.links.hasObjects())
    if (Error error = linker->addObjects(code.links))
      return code.links.emitLinkError(std::move(error), code.location);

  GlobalSymbols symbols;
  if (Error error = symbols.add(*code.object))
    return fail(std::move(error));
  // The linker makes the table of addresses itself.
  symbols.undefined.remove("_GLOBAL_OFFSET_TABLE_");
  orc::SymbolMap imports;
  SmallVector<StringRef> undefined;
  for (StringRef name : symbols.undefined) {
    Expected<const void *> address = linker->find(name, code);
    if (!address)
      return fail(address.takeError());
    if (!*address)
      undefined.push_back(name);
    imports[linker->session.intern(name)] = orc::ExecutorSymbolDef::fromPtr(
        *address, llvm::JITSymbolFlags::Exported);
  }
  if (!undefined.empty())
    return emitUndefined(undefined, code);

  if (code.isDebugged)
    if (Error error = showToDebuggers(linker->layer))
      return fail(std::move(error));
  Executable executable;
  executable.linker = linker;
  if (Error error = linker
                        ->link(std::move(code.object), std::move(imports),
                               code.facts.size())
                        .moveInto(executable.entries))
    return fail(std::move(error));
  return executable;
}
