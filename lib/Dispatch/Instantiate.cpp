//===- Instantiate.cpp - Turns a graph of instances into IR ---------------===//
//
// One instance of each function or global, its owner, is rewritten in place and
// keeps the name. Every other instance becomes a new private function:
//
//   func @main { dispatch @f on dpu }    func @main { call @f_dpu_1b7c09e4 }
//   overload @f on gpu { ... }      ==>  func private @f_dpu_1b7c09e4 { ... }
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Instantiate.h"

#include "Dispatch/PlainOp.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-resolve"
STATISTIC(NumAdded, "Functions added for instances");
STATISTIC(NumErased, "Overloads and dead functions erased");

using namespace mlir;
using namespace mlir::kin;

namespace {
struct Instantiator {
  void run();
  void chooseOwners();
  bool ownsSource(const Instance &instance) const {
    return instance.source && owners.lookup(instance.source) == &instance;
  }
  StringAttr claimName(StringRef wanted);
  void chooseNames();

  void markResolved(Operation *function, const Instance &instance);
  void rewriteSites(const Instance &instance, const IRMapping &copies);
  func::FuncOp copyOverload(const Instance &instance);
  void fillBody(func::FuncOp function, const Instance &instance);
  func::FuncOp buildFunction(const Instance &instance);
  void keepSource(func::FuncOp function);
  void resolveInPlace(const Instance &instance);

  InstanceGraph &graph;
  bool keepOverloads;
  Program &program = graph.getProgram();
  MLIRContext *context = program.getContext();

  DenseSet<Operation *> kept{};
  /// The instance that takes a top-level op's place, and so its name.
  DenseMap<Operation *, const Instance *> owners{};
  InstanceNames names{};
  /// The overloads for a device that call a library.
  DenseSet<const Instance *> vendors{};
  DenseSet<StringAttr> claimed{};
  SmallVector<func::FuncOp> added{};
};
} // namespace

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

void Instantiator::chooseOwners() {
  DenseMap<Operation *, unsigned> numCopies;
  for (const Instance *instance : graph.getExplored())
    if (instance->kind == Instance::Kind::Function && !instance->guarded)
      ++numCopies[instance->source];

  for (const Instance *instance : graph.getExplored()) {
    Operation *source = instance->source;
    if (!source || instance->kind == Instance::Kind::Overload ||
        instance->guarded)
      continue;
    if (instance->kind != Instance::Kind::Function || instance->isResolved()) {
      owners[source] = instance;
      continue;
    }
    auto function = cast<func::FuncOp>(source);
    if (program.needsImport(source) ||
        cast<FlatSymbolRefAttr>(instance->callee).getAttr() !=
            function.getSymNameAttr())
      continue;
    bool hasOwnHardware = instance->hardware == &graph.getHardware() ||
                          source->hasAttr(KinDialect::kHardwareAttrName);
    // An export that forwards to an overload has the better claim.
    if (function.isPrivate() ? !kept.contains(source) &&
                                   (hasOwnHardware || numCopies[source] == 1)
                             : hasOwnHardware)
      owners.try_emplace(source, instance);
  }
}

StringAttr Instantiator::claimName(StringRef wanted) {
  auto name = StringAttr::get(context, wanted);
  for (unsigned suffix = 1;
       program.lookup(name) || !claimed.insert(name).second; ++suffix)
    name = StringAttr::get(context, wanted + "_" + Twine(suffix));
  return name;
}

void Instantiator::chooseNames() {
  names.reserve(graph.getExplored().size());
  for (const Instance *instance : graph.getExplored()) {
    if (instance->kind == Instance::Kind::Guarded)
      continue;
    if (!ownsSource(*instance))
      names[instance] = claimName(graph.getName(*instance));
    else if (instance->callee)
      names[instance] = SymbolTable::getSymbolName(instance->source);
  }
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// Whether `root`, or code on its hardware beneath it, hands an array to a
/// function that has no body.
static bool callsLibrary(const Instance &root) {
  SetVector<const Instance *> reached;
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next)
    for (const Edge &edge : reached[next]->edges) {
      const Instance *callee = edge.target;
      if (!callee || !callee->type || (edge.site && edge.site->isArraySite()))
        continue;
      if (callee->kind != Instance::Kind::Fixed)
        reached.insert(callee);
      else if (llvm::any_of(callee->type.getInputs(),
                            llvm::IsaPred<BaseMemRefType, TensorType>))
        return true;
    }
  return false;
}

/// How many arguments come before those that the overload `match` may write.
static int64_t countInputs(const Match &match) {
  // A linalg op on buffers has no results, and one destination.
  return match.sizes
             ? match.type.getNumInputs() -
                   (match.type.getNumResults() > 0
                        ? 0
                        : std::max<size_t>(match.sizes->results.size(), 1))
             : 0;
}

void Instantiator::markResolved(Operation *function, const Instance &instance) {
  NamedAttrList attrs(function->getRawDictionaryAttrs());
  attrs.set(KinDialect::kHardwareAttrName,
            HardwareAttr::get(context, instance.hardware->getName()));
  attrs.set(KinDialect::kResolvedAttrName, UnitAttr::get(context));
  if (!keepOverloads)
    attrs.erase(KinDialect::kSourceAttrName);
  // Its ops may have become calls.
  attrs.erase(KinDialect::kPatternAttrName);
  if (instance.guarded)
    attrs.set(KinDialect::kGuardAttrName, UnitAttr::get(context));
  if (vendors.contains(&instance))
    attrs.set(KinDialect::kVendorAttrName,
              Builder(context).getI64IntegerAttr(countInputs(*instance.match)));
  function->setDiscardableAttrs(attrs.getDictionary(context));
}

void Instantiator::rewriteSites(const Instance &instance,
                                const IRMapping &copies) {
  for (const Edge &edge : instance.edges)
    rewriteSite(instance, edge, copies.lookupOrDefault(edge.site->op), names);
}

func::FuncOp Instantiator::copyOverload(const Instance &instance) {
  // A generic overload has been copied already, for this instance alone.
  IRMapping copies;
  OwningOpRef<Operation *> copy;
  if (instance.body == instance.source)
    copy = instance.source->clone(copies);
  rewriteSites(instance, copies);
  auto overload = cast<Overload>(copy ? copy.get() : instance.body);

  auto function =
      func::FuncOp::create(overload.getLoc(), names[&instance], instance.type);
  function.getBody().takeBody(overload.getBody());
  for (NamedAttribute attr : overload->getDiscardableAttrs())
    if (attr.getName() != KinDialect::kProvidedAttrName &&
        attr.getName() != KinDialect::kGuardAttrName &&
        (attr.getName().strref().contains('.') ||
         attr.getName() == function.getNoInlineAttrName()))
      function->setAttr(attr.getName(), attr.getValue());
  if (isa<IntrinsicOp>(overload))
    function->setAttr(KinDialect::kLiteralAttrName, UnitAttr::get(context));
  for (Block &block : function.getBody())
    if (auto exit = dyn_cast<ReturnOp>(block.back()))
      IRRewriter(exit).replaceOpWithNewOp<func::ReturnOp>(exit,
                                                          exit.getOperands());
  return function;
}

/// Gives an empty function the body of a thunk or of a plain op.
void Instantiator::fillBody(func::FuncOp function, const Instance &instance) {
  auto builder = OpBuilder::atBlockEnd(function.addEntryBlock());
  Location loc = function.getLoc();
  SmallVector<Value> results;
  if (instance.kind == Instance::Kind::Thunk) {
    const Edge &edge = instance.edges.front();
    buildSizeChecks(builder, loc, edge, function.getArguments());
    results = buildCall(builder, loc, instance.hardware, edge, names,
                        function.getArguments(), function.getResultTypes());
  } else {
    results = buildPlainOp(builder, loc, cast<OpNameAttr>(instance.callee),
                           function.getArguments(), function.getResultTypes(),
                           instance.attributes)
                  ->getResults();
    function->setAttr(KinDialect::kLiteralAttrName, builder.getUnitAttr());
  }
  func::ReturnOp::create(builder, loc, results);
}

func::FuncOp Instantiator::buildFunction(const Instance &instance) {
  func::FuncOp function;
  if (instance.kind == Instance::Kind::Overload) {
    function = copyOverload(instance);
  } else if (instance.kind == Instance::Kind::Function) {
    IRMapping copies;
    function = cast<func::FuncOp>(instance.source->clone(copies));
    function.setSymNameAttr(names[&instance]);
    rewriteSites(instance, copies);
  } else {
    function = func::FuncOp::create(instance.getLoc(), names[&instance],
                                    instance.type);
    fillBody(function, instance);
  }
  function.setPrivate();
  markResolved(function, instance);
  return function;
}

/// An export must be resolved where it stands, so a copy is kept instead.
void Instantiator::keepSource(func::FuncOp function) {
  auto source = cast<func::FuncOp>(function->clone());
  source.setSymNameAttr(claimName(concat(function.getSymName(), "_source")));
  source.setPrivate();
  added.push_back(source);
  function->setAttr(KinDialect::kSourceAttrName,
                    FlatSymbolRefAttr::get(source.getSymNameAttr()));
}

void Instantiator::resolveInPlace(const Instance &instance) {
  Operation *op = instance.source;
  auto function = dyn_cast<FunctionOpInterface>(op);
  // Another dialect's function is marked only to protect what was resolved.
  bool isCompiled = instance.kind != Instance::Kind::Fixed ||
                    (function && !function.isExternal() &&
                     llvm::any_of(instance.edges, [](const Edge &edge) {
                       return !edge.needsNoSearch;
                     }));
  if (isCompiled && kept.contains(op) && !instance.isResolved())
    keepSource(cast<func::FuncOp>(op));

  if (instance.kind == Instance::Kind::Thunk) {
    function.eraseBody();
    fillBody(cast<func::FuncOp>(op), instance);
  } else {
    rewriteSites(instance, IRMapping());
  }
  if (isCompiled)
    markResolved(op, instance);
}

void Instantiator::run() {
  ModuleOp module = program.getModule();
  if (keepOverloads)
    kept = findKeptFunctions(program);
  chooseOwners();
  chooseNames();

  // A later run keeps what was recorded, unless it has exports to compile.
  bool recordsHardware = !module->hasAttr(KinDialect::kHardwareAttrName);
  DenseSet<Operation *> live;
  SmallVector<Operation *> imported;
  SmallVector<const Instance *> inPlace;
  for (const Instance *instance : graph.getExplored()) {
    if (!ownsSource(*instance))
      continue;
    Operation *source = instance->source;
    inPlace.push_back(instance);
    live.insert(source);
    if (source != module && program.needsImport(source))
      imported.push_back(source);
    recordsHardware |= isa<func::FuncOp>(source) && !instance->caller &&
                       !source->hasAttr(KinDialect::kHardwareAttrName);
  }
  SmallVector<Operation *> dead =
      findDeadSymbols(graph, live, kept, keepOverloads);

  for (const Instance *instance : graph.getExplored())
    if (instance->match &&
        instance->match->candidate->level->has(Capability::OwnMemory) &&
        callsLibrary(*instance))
      vendors.insert(instance);

  // Copies come first, while their sources are as they were written.
  for (const Instance *instance : graph.getExplored())
    if (!ownsSource(*instance) && instance->kind != Instance::Kind::Guarded)
      added.push_back(buildFunction(*instance));
  if (keepOverloads)
    program.importOverloads({});
  else
    for (StringRef name :
         {KinDialect::kLibrariesAttrName, KinDialect::kMovesAttrName})
      module->removeAttr(name);
  program.importSymbols(std::move(imported));
  for (const Instance *instance : inPlace)
    resolveInPlace(*instance);
  NumAdded += added.size();
  NumErased += dead.size();
  for (Operation *op : dead)
    op->erase();

  llvm::sort(added, [](func::FuncOp left, func::FuncOp right) {
    return left.getSymName() < right.getSymName();
  });
  for (func::FuncOp function : added)
    module.push_back(function);
  if (recordsHardware)
    module->setAttr(KinDialect::kHardwareAttrName,
                    HardwareAttr::get(context, graph.getHardware().getName()));
}

void kin::instantiate(InstanceGraph &graph, bool keepOverloads) {
  Instantiator{graph, keepOverloads}.run();
}
