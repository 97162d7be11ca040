//===- Program.cpp - A module with its files of overloads -----------------===//

#include "Dispatch/Program.h"

#include "Dispatch/Naming.h"
#include "Dispatch/Sites.h"
#include "kin/Source/Source.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

static OwningOpRef<ModuleOp> readOverloadFile(StringRef path, Location user) {
  llvm::sys::fs::file_status status;
  std::error_code error = llvm::sys::fs::status(path, status);
  if (error || path == "-" || !is_regular_file(status)) {
    emitError(user, "cannot read library '")
        << path << "': "
        << (error && path != "-"
                ? error.message()
                : "it is read more than once, so it must be a regular file");
    return {};
  }
  llvm::SourceMgr sources;
  return loadModule(path, sources, user.getContext());
}

namespace {
/// A running pass may not load a dialect, and only reading a file tells
/// which it needs. An extension is applied just before the passes start.
class OverloadFileDialects
    : public DialectExtension<OverloadFileDialects, KinDialect> {
public:
  explicit OverloadFileDialects(ArrayRef<std::string> paths) : paths(paths) {}

  void apply(MLIRContext *context, KinDialect *) const final {
    // The pass will read them again, and report what is wrong.
    captureError(context, [&] {
      for (const std::string &path : paths)
        readOverloadFile(path, UnknownLoc::get(context));
    });
  }

  /// A registry holds one extension for each ID, so each list needs its own.
  std::shared_ptr<SelfOwningTypeID> id = std::make_shared<SelfOwningTypeID>();

private:
  SmallVector<std::string> paths;
};
} // namespace

void kin::addOverloadFileDialects(DialectRegistry &registry,
                                  ArrayRef<std::string> paths) {
  if (paths.empty())
    return;
  auto extension = std::make_unique<OverloadFileDialects>(paths);
  TypeID id = *extension->id;
  registry.addExtension(id, std::move(extension));
}

/// The same for text and bytecode, and for any order of declarations.
static StringAttr getDigest(ModuleOp file) {
  // A resource gets a new name each time that it is read.
  AttrTypeReplacer resources;
  resources.addReplacement([](DenseResourceElementsAttr attr) -> Attribute {
    ArrayRef<char> data = attr.getData();
    return StringAttr::get(hashToHex({data.data(), data.size()}),
                           attr.getType());
  });
  SmallVector<std::string> parts;
  for (Operation &op : file) {
    OwningOpRef<Operation *> copy = op.clone();
    resources.recursivelyReplaceElementsIn(*copy);
    std::string text;
    llvm::raw_string_ostream os(text);
    copy->print(os, OpPrintingFlags()
                        .assumeVerified()
                        .useLocalScope()
                        .printGenericOpForm()
                        .enableDebugInfo(false));
    parts.push_back(hashToHex(text));
  }
  llvm::sort(parts);
  return StringAttr::get(file.getContext(), hashToHex(llvm::join(parts, "")));
}

static StringAttr getNameIfSymbol(Operation *op) {
  return op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
}

Program::Program(ModuleOp module) : module(module) {
  for (Operation &op : module) {
    if (StringAttr name = getNameIfSymbol(&op))
      symbols[name] = &op;
    if (auto overload = dyn_cast<Overload>(op))
      overloads.push_back(overload);
  }
  if (auto imported =
          module->getAttrOfType<ArrayAttr>(KinDialect::kLibrariesAttrName))
    llvm::append_range(digests, imported);
}

std::unique_ptr<Program> Program::load(ModuleOp module,
                                       ArrayRef<std::string> paths) {
  std::unique_ptr<Program> program(new Program(module));
  SmallVector<ModuleOp> loaded;
  for (const std::string &path : paths) {
    OwningOpRef<ModuleOp> file = readOverloadFile(path, module.getLoc());
    if (!file)
      return nullptr;
    StringAttr digest = getDigest(*file);
    if (llvm::is_contained(program->digests, digest))
      continue;
    program->digests.push_back(digest);
    if (std::optional<Report> error =
            program->linkSymbols(*file, digest, /*isFile=*/true)) {
      error->emit(DiagnosticSeverity::Error);
      return nullptr;
    }
    llvm::append_range(program->overloads, file->getOps<Overload>());
    loaded.push_back(*file);
    program->units.push_back(std::move(file));
  }
  program->hardware = ModuleHardware::get(module, loaded);
  return program->hardware ? std::move(program) : nullptr;
}

func::FuncOp Program::lookupFunction(Attribute callee) const {
  auto symbol = dyn_cast_if_present<FlatSymbolRefAttr>(callee);
  return dyn_cast_if_present<func::FuncOp>(symbol ? lookup(symbol.getAttr())
                                                  : nullptr);
}

LogicalResult
kin::forEachProgram(ModuleOp root, ArrayRef<std::string> paths,
                    function_ref<LogicalResult(Program &)> action) {
  // Siblings carry on after a failure, so that errors do not depend on timing.
  std::atomic<bool> hasFailed = false;
  for (SmallVector<ModuleOp> level = {root}; !level.empty() && !hasFailed;) {
    parallelForEach(root.getContext(), level, [&](ModuleOp module) {
      std::unique_ptr<Program> program = Program::load(module, paths);
      if (!program || failed(action(*program)))
        hasFailed = true;
    });
    for (ModuleOp module : std::exchange(level, {}))
      module.getBodyRegion().walk<WalkOrder::PreOrder>([&](ModuleOp nested) {
        level.push_back(nested);
        return WalkResult::skip();
      });
  }
  return failure(hasFailed);
}

//===----------------------------------------------------------------------===//
// Linking
//===----------------------------------------------------------------------===//

static bool isDeclaration(Operation *op) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return function.isExternal();
  auto symbol = dyn_cast<SymbolOpInterface>(op);
  return isa<FunctionOp>(op) || (symbol && symbol.isDeclaration());
}

std::optional<Report> Program::mergeSymbol(StringAttr name, Operation *symbol) {
  auto [entry, isNew] = symbols.try_emplace(name, symbol);
  if (isNew)
    return std::nullopt;
  Operation *known = entry->second;

  if (isa<KernelOp>(known) && isa<KernelOp>(symbol))
    return Report(symbol->getLoc(), "the kernel ", FlatSymbolRefAttr::get(name),
                  " is defined twice")
        .addNote(known->getLoc(), "defined here too");

  // A `kin.function` only says that a name has overloads, so it fits any
  // function; but a `func.call` needs a `func.func` with its own type.
  bool fits = isa<FunctionOp>(symbol)
                  ? isa<FunctionOp, KernelOp, func::FuncOp>(known)
              : isa<FunctionOp>(known) ? isa<KernelOp, func::FuncOp>(symbol)
                                       : known->getName() == symbol->getName();
  if (fits && known->getName() == symbol->getName())
    for (StringRef attr : {"function_type", "type"})
      fits = fits && known->getAttr(attr) == symbol->getAttr(attr);
  if (!fits)
    return Report(symbol->getLoc(), FlatSymbolRefAttr::get(name),
                  " has another kind or type than it has elsewhere")
        .addNote(known->getLoc(), "declared here");

  if (isDeclaration(known) && !isDeclaration(symbol)) {
    if (!needsImport(known))
      superseded[name] = known;
    entry->second = symbol;
  }
  return std::nullopt;
}

std::optional<Report> Program::linkSymbols(ModuleOp unit, StringRef tag,
                                           bool isFile) {
  DenseSet<Attribute> callees;
  for (Overload overload : unit.getOps<Overload>())
    if (!isa<KernelOp>(overload))
      callees.insert(overload.getCalleeAttr());

  DenseMap<StringAttr, StringAttr> renamed;
  for (Operation &op : unit) {
    if (isa<TargetOp, OverloadOp, IntrinsicOp>(op))
      continue;
    StringAttr name = getNameIfSymbol(&op);
    if (!name)
      return Report(op.getLoc(),
                    "a library holds targets, overloads and symbols, not '",
                    op.getName(), "'");

    // A file shares a public function, unless the name is defined already
    // and the file is not overloading that definition. A provider shares
    // none, or the program would depend on the order of the questions.
    Operation *known = lookup(name);
    bool isPublic = SymbolTable::getSymbolVisibility(&op) ==
                    SymbolTable::Visibility::Public;
    bool isOverloaded = callees.contains(FlatSymbolRefAttr::get(name));
    bool isShared =
        isDeclaration(&op) ||
        (isa<KernelOp, func::FuncOp>(op) &&
         (isOverloaded
              ? isPublic || !isFile || (known && isDeclaration(known))
              : isFile && isPublic && (!known || isDeclaration(known))));
    if (isShared) {
      if (std::optional<Report> error = mergeSymbol(name, &op))
        return error;
      continue;
    }
    // If the module has this name, an earlier run imported the symbol.
    auto unique = StringAttr::get(getContext(), addTag(name, tag));
    SymbolTable::setSymbolName(&op, unique);
    symbols.try_emplace(unique, &op);
    renamed[name] = unique;
  }

  AttrTypeReplacer replacer;
  replacer.addReplacement([&](SymbolRefAttr reference) {
    StringAttr root = reference.getRootReference();
    return std::pair(SymbolRefAttr::get(renamed.lookup_or(root, root),
                                        reference.getNestedReferences()),
                     WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(unit);
  return std::nullopt;
}

std::optional<Report> Program::link(OwningOpRef<ModuleOp> unit, StringRef tag) {
  ModuleOp added = *units.emplace_back(std::move(unit));
  if (std::optional<Report> error = captureError(
          getContext(), [&] { (void)hardware->verifyNames(added); }))
    return error;
  return linkSymbols(added, tag, /*isFile=*/false);
}

//===----------------------------------------------------------------------===//
// Importing
//===----------------------------------------------------------------------===//

void Program::importSymbols(SmallVector<Operation *> imported) {
  Block *body = module.getBody();
  for (TargetOp target : hardware->getLibraryTargets())
    if (needsImport(target))
      target->moveBefore(body, body->end());

  llvm::sort(imported, [](Operation *left, Operation *right) {
    return getNameIfSymbol(left).getValue() < getNameIfSymbol(right).getValue();
  });
  for (Operation *symbol : imported) {
    if (!needsImport(symbol))
      continue;
    if (Operation *declaration = superseded.lookup(getNameIfSymbol(symbol)))
      declaration->erase();
    // A file adds nothing to what the module exports.
    if (!isa<FunctionOp>(symbol))
      SymbolTable::setSymbolVisibility(symbol,
                                       SymbolTable::Visibility::Private);
    symbol->moveBefore(body, body->end());
  }
}

void Program::importOverloads(ArrayRef<Overload> provided) {
  SetVector<Operation *> needed;
  for (Overload overload : llvm::concat<const Overload>(overloads, provided))
    if (needsImport(overload))
      needed.insert(overload);
  for (StringAttr name : llvm::make_first_range(superseded))
    needed.insert(lookup(name));
  for (size_t next = 0; next < needed.size(); ++next)
    forEachSymbolUse(needed[next], [&](StringAttr name) {
      if (Operation *symbol = lookup(name); symbol && needsImport(symbol))
        needed.insert(symbol);
    });

  importSymbols(llvm::filter_to_vector(needed, getNameIfSymbol));
  for (Operation *overload : needed)
    if (needsImport(overload))
      overload->moveBefore(module.getBody(), module.getBody()->end());
  if (!digests.empty())
    module->setAttr(KinDialect::kLibrariesAttrName,
                    ArrayAttr::get(getContext(), digests));
}
