//===- InstanceGraph.cpp - What calls what, on which hardware -------------===//

#include "Dispatch/InstanceGraph.h"

#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-resolve"
STATISTIC(NumInstances, "Instances explored");
STATISTIC(NumSites, "Sites in those instances");

using namespace mlir;
using namespace mlir::kin;

/// How deep instantiation may nest its types, or a provider its own answers.
static constexpr unsigned kMaxGrowth = 1000;
/// Types that double at each step could not be printed long before that depth.
static constexpr unsigned kMaxTypeParts = 100000;

static DenseSet<OperationName> getWatchedOps(const Selector &selector,
                                             ArrayRef<OperationName> extraOps) {
  DenseSet<OperationName> ops = selector.getOverloadedOps();
  ops.insert_range(extraOps);
  return ops;
}

InstanceGraph::InstanceGraph(Program &program, const HardwareNode &hardware,
                             std::optional<ArrayRef<OperationName>> offloaded)
    : program(program), hardware(hardware), selector(program),
      scanner(getWatchedOps(selector,
                            offloaded.value_or(ArrayRef<OperationName>())),
              offloaded.has_value()),
      specializations(program.getModule(), program.getHardware()),
      scratch(ModuleOp::create(program.getModule().getLoc())) {
  for (auto function : program.getModule().getOps<func::FuncOp>())
    if (isMarkedResolved(function))
      resolvedTypes.insert(function.getFunctionType());
}

void InstanceGraph::clear() {
  instances.clear();
  instancesByKey.clear();
  explored.clear();
  growing.clear();
  scanner.clear();
  scratch->getBody()->clear();
  numStarted = 0;
  runaway = nullptr;
}

//===----------------------------------------------------------------------===//
// Making instances
//===----------------------------------------------------------------------===//

/// The module's moves say which chip a name such as `cuda` stands for.
const HardwareNode *InstanceGraph::lookupHardware(HardwareAttr name) const {
  if (auto moves = program.getModule()->getAttrOfType<ArrayAttr>(
          KinDialect::kMovesAttrName))
    for (auto move : moves.getAsRange<MoveAttr>())
      if (move.getFrom() == name)
        return &program.getHardware().lookup(move.getTo());
  return &program.getHardware().lookup(name);
}

const HardwareNode *
InstanceGraph::getPinnedHardwareOr(Operation *op,
                                   const HardwareNode *other) const {
  if (auto pin = op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName))
    return lookupHardware(pin);
  if (!other || other->getBackend() == kHostBackend ||
      !op->hasAttr(KinDialect::kOnHostAttrName))
    return other;
  return hardware.getBackend() == kHostBackend
             ? &hardware
             : program.getHardware().getTree().lookup("cpu");
}

std::string InstanceGraph::getName(const Instance &instance) {
  std::string identity;
  if (instance.kind == Instance::Kind::Overload)
    identity = mangler.getIdentity(cast<Overload>(instance.source));
  else if (instance.kind == Instance::Kind::Thunk)
    identity = getName(*instance.edges.front().target);
  else if (instance.kind == Instance::Kind::Guarded)
    identity = getName(*instance.edges[Instance::Winner].target);
  else if (instance.isResolved())
    return SymbolTable::getSymbolName(instance.source).str();
  for (Attribute part : {Attribute(instance.attributes), instance.guarded})
    if (part)
      identity += concat(part);
  return mangler.getName(instance.callee,
                         instance.hardware ? *instance.hardware : hardware,
                         instance.type, identity);
}

Instance *InstanceGraph::add(Instance instance, Instance *caller,
                             Operation *call) {
  Instance &added = instances.emplace_back(std::move(instance));
  if (caller) {
    added.caller = caller;
    added.call = call->getLoc();
    added.depth = caller->depth + 1;
    added.outermostCallee = caller->caller ? caller->outermostCallee : &added;
  }
  return &added;
}

Instance *InstanceGraph::intern(Instance instance, Instance *caller,
                                Operation *call) {
  const void *origin = instance.source;
  if (instance.kind == Instance::Kind::PlainOp)
    origin = instance.callee.getAsOpaquePointer();
  else if (instance.kind == Instance::Kind::Thunk)
    origin = instance.edges.front().target;
  Attribute variant = instance.attributes;
  if (instance.guarded)
    variant = ArrayAttr::get(program.getContext(), {instance.guarded, variant});
  std::tuple key(origin, instance.hardware, Type(instance.type), variant);
  if (Instance *known = instancesByKey.lookup(key))
    return known;

  // An earlier run may have made this very instance.
  if (resolvedTypes.contains(instance.type) && caller &&
      instance.kind != Instance::Kind::Fixed && !instance.isResolved()) {
    auto earlier = program.lookupFunction(
        FlatSymbolRefAttr::get(program.getContext(), getName(instance)));
    if (earlier && isMarkedResolved(earlier) && !earlier.isExternal() &&
        earlier.getFunctionType() == instance.type) {
      Instance *reused = getOwnBody(earlier, *instance.hardware, caller, call);
      return instancesByKey[key] = reused;
    }
  }

  return instancesByKey[key] = add(std::move(instance), caller, call);
}

Instance *InstanceGraph::getFixed(Operation *op, Instance *caller,
                                  Operation *call) {
  Instance instance{.kind = Instance::Kind::Fixed, .source = op};
  if (auto name =
          op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
    instance.callee = FlatSymbolRefAttr::get(name);
  if (auto function = dyn_cast<func::FuncOp>(op))
    instance.type = function.getFunctionType();
  else
    instance.hardware =
        isa<ModuleOp>(op) ? &hardware : getPinnedHardwareOr(op, &hardware);
  return intern(std::move(instance), caller, call);
}

Instance *InstanceGraph::getOwnBody(func::FuncOp function,
                                    const HardwareNode &where, Instance *caller,
                                    Operation *call) {
  if (function.isExternal())
    return getFixed(function, caller, call);
  return intern({.kind = Instance::Kind::Function,
                 .source = function,
                 .hardware = getPinnedHardwareOr(function, &where),
                 .callee = FlatSymbolRefAttr::get(function.getSymNameAttr()),
                 .type = function.getFunctionType()},
                caller, call);
}

static Instance makeThunk(const Call &call) {
  return {.kind = Instance::Kind::Thunk,
          .hardware = call.hardware,
          .callee = call.callee,
          .type = call.type};
}

Instance *InstanceGraph::getThunk(const Edge &edge, Instance &caller,
                                  Operation *call) {
  Instance thunk = makeThunk(edge.call);
  thunk.edges.emplace_back().target = edge.target;
  return intern(std::move(thunk), &caller, call);
}

/// An exported symbol denotes what a call would choose.
Instance *InstanceGraph::getExport(func::FuncOp function) {
  Call call{FlatSymbolRefAttr::get(function.getSymNameAttr()),
            getPinnedHardwareOr(function, &hardware),
            function.getFunctionType(), nullptr};
  if (isMarkedResolved(function) ||
      selector.choose(call).outcome == Outcome::Default)
    return getOwnBody(function, hardware, nullptr, nullptr);

  Instance &thunk = instances.emplace_back(makeThunk(call));
  thunk.source = function;
  thunk.edges.emplace_back().call = call;
  thunk.edges.front().caller = call.hardware;
  bindTarget(thunk, thunk.edges.front(), function);
  return &thunk;
}

SmallVector<Instance *> InstanceGraph::getRoots() {
  ModuleOp module = program.getModule();
  SmallVector<Instance *> roots = {getFixed(module, nullptr, nullptr)};
  for (Operation &op : module) {
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      if (!function.isPrivate() && !function.isExternal())
        roots.push_back(getExport(function));
    } else if (!isa<TargetOp, FunctionOp, Overload>(op)) {
      roots.push_back(getFixed(&op, nullptr, nullptr));
    }
  }
  return roots;
}

//===----------------------------------------------------------------------===//
// Exploring
//===----------------------------------------------------------------------===//

InstanceGraph::TypeExtent InstanceGraph::measureType(Type type) {
  if (auto known = extents.find(type); known != extents.end())
    return known->second;
  TypeExtent extent{0, 1};
  auto include = [&](Type part) {
    TypeExtent inner = measureType(part);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.numParts = llvm::SaturatingAdd(extent.numParts, inner.numParts);
  };
  type.walkImmediateSubElements([&](Attribute attr) { attr.walk(include); },
                                include);
  return extents[type] = extent;
}

void InstanceGraph::substituteTypes(Instance &instance) {
  const Bindings &bindings = instance.match->bindings;
  const Provider *provider = instance.match->candidate->provider;
  if (bindings.empty() && !provider)
    return;
  // Types may grow along many branches, far too many to follow to the limit.
  const void *origin = provider;
  if (!origin)
    origin = instance.source;
  TypeExtent extent = measureType(instance.type);
  if (growing.contains(origin) || extent.depth > kMaxGrowth ||
      extent.numParts > kMaxTypeParts ||
      (provider && providerDepths[provider] > kMaxGrowth)) {
    instance.error = std::make_unique<Report>(
        instance.call, "instantiation of ", formatInstance(instance),
        " keeps growing its types past depth ", kMaxGrowth, " or ",
        kMaxTypeParts, " parts");
    instance.body = nullptr;
    growing.insert(origin);
    runaway = runaway ? runaway : &instance;
    return;
  }
  if (bindings.empty())
    return;

  Operation *copy = instance.source->clone();
  scratch->push_back(copy);
  copy->removeAttr("bounds");
  if (std::optional<std::string> problem = substituteIn(copy, bindings))
    instance.error = std::make_unique<Report>(copy->getLoc(), *problem);
  else if (std::optional<Report> error = findVerifierError(copy))
    instance.error = std::make_unique<Report>(std::move(*error));
  instance.body = instance.error ? nullptr : copy;
}

void InstanceGraph::scanBody(Instance &instance) {
  if (instance.kind == Instance::Kind::Thunk || !instance.source)
    return;
  instance.body = instance.source;
  if (instance.match)
    substituteTypes(instance);
  if (!instance.body)
    return;
  instance.summary = &scanner.scan(instance.body);
  instance.edges.reserve(instance.summary->sites.size());
}

void InstanceGraph::checkBody(Instance &instance) {
  // If a call fails, its error is the better account of the same trouble.
  const BodySummary *summary = instance.summary;
  if (!summary ||
      llvm::any_of(instance.edges, [](Edge &edge) { return !!edge.error; }))
    return;
  auto fail = [&](Operation *op, const auto &...parts) {
    instance.error = std::make_unique<Report>(op->getLoc(), parts...);
  };
  if (Operation *op = summary->genericOp)
    return fail(op, "a type variable is only allowed inside an overload");
  if (Operation *op = summary->opInSymbolTable)
    return fail(op, "'", op->getName(), "' cannot be resolved inside '",
                SymbolTable::getNearestSymbolTable(op)->getName(),
                "', which can hold no overloads");
  if (!instance.hardware || instance.isResolved())
    return;
  for (auto [capability, op] : summary->needs)
    if (!instance.hardware->has(capability))
      return fail(op, "'", op->getName(), "' needs ",
                  getCapabilityName(capability), ", which ",
                  instance.hardware->getName(), " lacks");
  if (Operation *op = summary->indirectCall;
      op && instance.hardware->has(Capability::OwnMemory))
    fail(op, "code on ", instance.hardware->getName(),
         " cannot call indirectly, since it has memory of its own");
}

/// Tarjan's algorithm for strongly connected components, without recursion, on
/// a graph that grows as it is walked.
void InstanceGraph::explore(Instance &root) {
  struct Visit {
    Instance *instance;
    size_t numVisited;
    unsigned lowLink;
  };
  SmallVector<Visit> visits;
  SmallVector<Instance *> open;
  auto getProviderDepth = [&](Instance &instance) -> unsigned & {
    return providerDepths[instance.match ? instance.match->candidate->provider
                                         : nullptr];
  };
  auto enter = [&](Instance &instance) {
    instance.number = ++numStarted;
    ++getProviderDepth(instance);
    scanBody(instance);
    visits.push_back({&instance, 0, instance.number});
    open.push_back(&instance);
  };
  if (root.number == 0)
    enter(root);

  while (!visits.empty()) {
    Visit &visit = visits.back();
    Instance &instance = *visit.instance;
    if (instance.summary && visit.numVisited < instance.summary->sites.size())
      instance.edges.push_back(
          resolveSite(instance, instance.summary->sites[visit.numVisited]));
    if (visit.numVisited < instance.edges.size()) {
      Instance *target = instance.edges[visit.numVisited++].target;
      if (target && target->number == 0)
        enter(*target);
      else if (target && target->component == 0)
        visit.lowLink = std::min(visit.lowLink, target->number);
      continue;
    }

    ++NumInstances;
    NumSites += instance.edges.size();
    checkBody(instance);
    --getProviderDepth(instance);
    unsigned lowLink = visits.pop_back_val().lowLink;
    if (lowLink != instance.number) {
      visits.back().lowLink = std::min(visits.back().lowLink, lowLink);
      continue;
    }
    ArrayRef<Instance *> component(
        std::prev(llvm::find(llvm::reverse(open), &instance).base()),
        open.end());
    for (Instance *member : component)
      member->component = instance.number;
    checkCycles(component);
    llvm::append_range(explored, component);
    open.pop_back_n(component.size());
  }
}
