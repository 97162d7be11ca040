//===- InstanceGraph.cpp - What calls what, on which hardware -------------===//

#include "Dispatch/InstanceGraph.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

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

static bool isResolved(Operation *op) {
  return op->hasAttr(KinDialect::kResolvedAttrName);
}

InstanceGraph::InstanceGraph(Program &program, const HardwareNode &hardware,
                             ArrayRef<OperationName> extraOps)
    : program(program), hardware(hardware), selector(program),
      scanner(getWatchedOps(selector, extraOps)),
      specializations(program.getModule(), program.getHardware()),
      scratch(ModuleOp::create(program.getModule().getLoc())) {
  for (auto function : program.getModule().getOps<func::FuncOp>())
    if (isResolved(function))
      resolvedTypes.insert(function.getFunctionType());
}

//===----------------------------------------------------------------------===//
// Making instances
//===----------------------------------------------------------------------===//

/// The module's moves say which chip a name such as `cuda` stands for.
const HardwareNode *InstanceGraph::lookupPlace(HardwareAttr name) const {
  if (auto moves = program.getModule()->getAttrOfType<ArrayAttr>(
          KinDialect::kMovesAttrName))
    for (auto move : moves.getAsRange<MoveAttr>())
      if (move.getFrom() == name)
        return &program.getHardware().lookup(move.getTo());
  return &program.getHardware().lookup(name);
}

const HardwareNode *InstanceGraph::getPinOr(Operation *op,
                                            const HardwareNode *other) const {
  auto pin = op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
  return pin ? lookupPlace(pin) : other;
}

std::string InstanceGraph::getName(const Instance &instance) {
  std::string identity;
  if (instance.kind == Instance::Kind::Overload)
    identity = namer.getIdentity(cast<Overload>(instance.source));
  else if (instance.kind == Instance::Kind::Forwarder)
    identity = getName(*instance.edges.front().target);
  else if (instance.attributes)
    identity = concat(instance.attributes);
  else if (instance.isResolved())
    return SymbolTable::getSymbolName(instance.source).str();
  return namer.getName(instance.callee,
                       instance.hardware ? *instance.hardware : hardware,
                       instance.type, identity);
}

Instance *InstanceGraph::intern(Instance instance, Instance *caller,
                                Operation *call) {
  const void *origin = instance.source;
  if (instance.kind == Instance::Kind::PlainOp)
    origin = instance.callee.getAsOpaquePointer();
  else if (instance.kind == Instance::Kind::Forwarder)
    origin = instance.edges.front().target;
  std::tuple key(origin, instance.hardware, Type(instance.type),
                 Attribute(instance.attributes));
  if (Instance *known = instancesByKey.lookup(key))
    return known;

  if (resolvedTypes.contains(instance.type) && caller &&
      instance.kind != Instance::Kind::Fixed && !instance.isResolved()) {
    auto earlier = dyn_cast_if_present<func::FuncOp>(program.lookup(
        StringAttr::get(program.getContext(), getName(instance))));
    if (earlier && isResolved(earlier) && !earlier.isExternal() &&
        earlier.getFunctionType() == instance.type) {
      Instance *reused = getOwnBody(earlier, *instance.hardware, caller, call);
      return instancesByKey[key] = reused;
    }
  }

  Instance &added = instances.emplace_back(std::move(instance));
  if (caller) {
    added.caller = caller;
    added.call = call->getLoc();
    added.depth = caller->depth + 1;
    added.outermostCallee = caller->caller ? caller->outermostCallee : &added;
  }
  return instancesByKey[key] = &added;
}

Instance *InstanceGraph::getFixed(Operation *op, Instance *caller,
                                  Operation *call) {
  Instance instance;
  instance.source = op;
  if (auto name =
          op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
    instance.callee = FlatSymbolRefAttr::get(name);
  if (auto function = dyn_cast<func::FuncOp>(op))
    instance.type = function.getFunctionType();
  else
    instance.hardware = isa<ModuleOp>(op) ? &hardware : getPinOr(op, &hardware);
  return intern(std::move(instance), caller, call);
}

Instance *InstanceGraph::getOwnBody(Operation *op, const HardwareNode &where,
                                    Instance *caller, Operation *call) {
  auto function = cast<func::FuncOp>(op);
  if (function.isExternal())
    return getFixed(function, caller, call);
  Instance instance;
  instance.kind = Instance::Kind::Function;
  instance.source = function;
  instance.callee = FlatSymbolRefAttr::get(function.getSymNameAttr());
  instance.type = function.getFunctionType();
  instance.hardware = getPinOr(function, &where);
  return intern(std::move(instance), caller, call);
}

Instance *InstanceGraph::getForwarder(const Edge &edge, Instance &caller,
                                      Operation *call) {
  Instance instance;
  instance.kind = Instance::Kind::Forwarder;
  instance.hardware = edge.call.hardware;
  instance.callee = edge.call.callee;
  instance.type = edge.call.type;
  instance.edges.emplace_back().target = edge.target;
  return intern(std::move(instance), &caller, call);
}

/// An exported symbol denotes what a call would choose.
Instance *InstanceGraph::getExport(Operation *op) {
  auto function = cast<func::FuncOp>(op);
  Edge edge;
  edge.call = {FlatSymbolRefAttr::get(function.getSymNameAttr()),
               getPinOr(function, &hardware), function.getFunctionType(),
               nullptr};
  if (isResolved(function) ||
      selector.choose(edge.call).outcome == Outcome::Default)
    return getOwnBody(function, hardware, nullptr, nullptr);

  Instance &instance = instances.emplace_back();
  instance.kind = Instance::Kind::Forwarder;
  instance.source = function;
  instance.hardware = edge.call.hardware;
  instance.callee = edge.call.callee;
  instance.type = edge.call.type;
  dispatch(instance, edge, function);
  instance.edges.push_back(std::move(edge));
  return &instance;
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
// Looking into them
//===----------------------------------------------------------------------===//

InstanceGraph::TypeExtent InstanceGraph::measure(Type type) {
  if (auto known = extents.find(type); known != extents.end())
    return known->second;
  TypeExtent extent{0, 1};
  auto include = [&](Type part) {
    TypeExtent inner = measure(part);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.numParts = llvm::SaturatingAdd(extent.numParts, inner.numParts);
  };
  type.walkImmediateSubElements([&](Attribute attr) { attr.walk(include); },
                                include);
  return extents[type] = extent;
}

void InstanceGraph::specialize(Instance &instance) {
  const Bindings &bindings = instance.match->bindings;
  const Provider *provider = instance.match->candidate->provider;
  if (bindings.empty() && !provider)
    return;
  // Types may grow along many branches, far too many to follow to the limit.
  const void *origin = provider;
  if (!origin)
    origin = instance.source;
  TypeExtent extent = measure(instance.type);
  if (growing.contains(origin) || extent.depth > kMaxGrowth ||
      extent.numParts > kMaxTypeParts ||
      (provider && providerDepths[provider] > kMaxGrowth)) {
    instance.error = std::make_unique<Report>(
        instance.call, concat("instantiation of ", formatInstance(instance),
                              " keeps growing its types past depth ",
                              kMaxGrowth, " or ", kMaxTypeParts, " parts"));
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
  std::optional<Report> error;
  if (std::optional<std::string> problem = substituteIn(copy, bindings))
    error.emplace(copy->getLoc(), *problem);
  else
    error = findVerifierError(copy);
  instance.body = error ? nullptr : copy;
  if (error)
    instance.error = std::make_unique<Report>(std::move(*error));
}

void InstanceGraph::prepare(Instance &instance) {
  if (instance.kind == Instance::Kind::Forwarder || !instance.source)
    return;
  instance.body = instance.source;
  if (instance.match)
    specialize(instance);
  if (!instance.body)
    return;
  instance.contents = &scanner.scan(instance.body);
  instance.edges.reserve(instance.contents->sites.size());
}

void InstanceGraph::checkBody(Instance &instance) {
  // A call that fails is the better account of the same trouble.
  const Contents *contents = instance.contents;
  if (!contents ||
      llvm::any_of(instance.edges, [](Edge &edge) { return !!edge.error; }))
    return;
  auto fail = [&](Operation *op, const auto &...parts) {
    instance.error = std::make_unique<Report>(op->getLoc(), concat(parts...));
  };
  if (Operation *op = contents->genericOp)
    return fail(op, "a type variable is only allowed inside an overload");
  if (Operation *op = contents->strandedOp)
    return fail(op, "'", op->getName(), "' cannot be resolved inside '",
                SymbolTable::getNearestSymbolTable(op)->getName(),
                "', which can hold no overloads");
  if (!instance.hardware || instance.isResolved())
    return;
  for (auto [capability, op] : contents->needs)
    if (!instance.hardware->has(capability))
      return fail(op, "'", op->getName(), "' needs ",
                  getCapabilityName(capability), ", which ",
                  instance.hardware->getName(), " lacks");
  if (Operation *op = contents->indirectCall;
      op && instance.hardware->has(Capability::OwnMemory))
    fail(op, "code on ", instance.hardware->getName(),
         " cannot call indirectly, since it has memory of its own");
}

/// Tarjan's algorithm, on a graph that grows as it is walked.
void InstanceGraph::explore(Instance &root) {
  struct Frame {
    Instance *instance;
    size_t numVisited;
    unsigned lowest;
  };
  SmallVector<Frame> frames;
  SmallVector<Instance *> open;
  auto getProviderDepth = [&](Instance &instance) -> unsigned & {
    return providerDepths[instance.match ? instance.match->candidate->provider
                                         : nullptr];
  };
  auto enter = [&](Instance &instance) {
    instance.number = ++numStarted;
    ++getProviderDepth(instance);
    prepare(instance);
    frames.push_back({&instance, 0, instance.number});
    open.push_back(&instance);
  };
  if (root.number == 0)
    enter(root);

  while (!frames.empty()) {
    Frame &frame = frames.back();
    Instance &instance = *frame.instance;
    if (instance.contents && frame.numVisited < instance.contents->sites.size())
      instance.edges.push_back(
          connect(instance, instance.contents->sites[frame.numVisited]));
    if (frame.numVisited < instance.edges.size()) {
      Instance *target = instance.edges[frame.numVisited++].target;
      if (target && target->number == 0)
        enter(*target);
      else if (target && target->component == 0)
        frame.lowest = std::min(frame.lowest, target->number);
      continue;
    }

    checkBody(instance);
    --getProviderDepth(instance);
    unsigned lowest = frames.pop_back_val().lowest;
    if (lowest != instance.number) {
      frames.back().lowest = std::min(frames.back().lowest, lowest);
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
