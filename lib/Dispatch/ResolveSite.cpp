//===- ResolveSite.cpp - Finds the instance that a site calls -------------===//
//
// A site is resolved in four steps: find its hardware, from its `on`, its
// arrays or its caller; check that the call can be made there; choose an
// overload; and find or make the winner's instance.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Devices.h"
#include "Dispatch/InstanceGraph.h"
#include "Dispatch/PlainOp.h"

#define DEBUG_TYPE "kin-resolve"

using namespace mlir;
using namespace mlir::kin;

static bool isMarkedLiteral(Operation *op) {
  return op->getRawDictionaryAttrs().contains(KinDialect::kLiteralAttrName);
}

/// Whether the op that `site` names means itself.
static bool isLiteralOp(const Instance &from, const Site &site,
                        const Edge &edge) {
  if (isMarkedLiteral(site.op) || isOnIndex(edge.call.type))
    return true;
  if (site.kind == Site::Kind::PlainOp)
    return isa<IntrinsicOp>(from.body) || isMarkedLiteral(from.body);
  // A generic intrinsic has no other way to write its ops.
  return isa<IntrinsicOp>(from.body) && !edge.isNext && !edge.isPlaced;
}

/// `next` keeps the attributes that its overload serves, unless it gives
/// others.
static DictionaryAttr inheritMatching(Overload overload, DictionaryAttr given) {
  NamedAttrList attrs(overload.getMatchingAttr());
  if (attrs.empty())
    return given;
  if (given)
    for (NamedAttribute attr : given)
      attrs.set(attr.getName(), attr.getValue());
  return attrs.getDictionary(overload.getContext());
}

const HardwareNode *InstanceGraph::getPlacement(const Instance &from,
                                                Operation *op) {
  const ModuleHardware &known = program.getHardware();
  if (auto site = dyn_cast<DispatchSite>(op); site && site.getHardwareAttr())
    return lookupHardware(site.getHardwareAttr());
  auto moves = op->getAttrOfType<ArrayAttr>(KinDialect::kMovesAttrName);
  if (!moves)
    return nullptr;
  for (auto move : moves.getAsRange<MoveAttr>()) {
    // What was offloaded from `cpu` may be resolved for one CPU in particular.
    const HardwareNode &host = known.lookup(move.getFrom());
    bool isHost = from.hardware == &host || (from.hardware == &hardware &&
                                             selector.isWithin(hardware, host));
    if (isHost && (!move.getSignature() || move.getSignature() == from.type))
      return lookupHardware(move.getTo());
  }
  return nullptr;
}

/// Takes a launch or a map to where its arrays live, and gives any other call
/// its types as the callee's hardware sees them.
std::optional<Report> InstanceGraph::placeByOperands(Edge &edge) {
  const ModuleHardware &known = program.getHardware();
  Operation *op = edge.site->op;
  Call &call = edge.call;
  DeviceAttr first = findDevice(op->getOperandTypes());
  if (edge.site->isArraySite() && first && !edge.isPlaced &&
      !call.hardware->isWithin(known.lookup(first.getHardware()))) {
    call.hardware = lookupHardware(first.getHardware());
    edge.isPlaced = true;
  }
  // The host may hand a device's arrays on, but nothing else can.
  if (edge.site->isArraySite() || call.hardware->has(Capability::OwnMemory))
    for (auto [number, type] : llvm::enumerate(op->getOperandTypes())) {
      DeviceAttr device = getDevice(type);
      if (device && device != first)
        return Report(op->getLoc(), formatCallee(call.callee),
                      " has arrays in two places: argument ", number + 1,
                      " is on ", device, ", but an earlier one is on ", first);
      if (device && !runsOnDevice(*call.hardware, device, known))
        return Report(op->getLoc(), formatCallee(call.callee),
                      " cannot run on ", call.hardware->getName(),
                      ", since its arrays live on ", device);
    }
  func::FuncOp function = program.lookupFunction(call.callee);
  if (!function || function.getFunctionType() != call.type)
    call.type = eraseOwnDevice(call.type, *call.hardware, known);
  return std::nullopt;
}

/// Resolves a site that needs no search for overloads, and returns whether it
/// is one: a constant, a use of a global, or what an earlier run has resolved.
bool InstanceGraph::resolveWithoutSearch(Instance &from, Edge &edge) {
  const Site &site = *edge.site;
  if (site.kind == Site::Kind::Constant)
    return true;
  // Bufferization turns resolved ops on tensors into new ones on memrefs, and a
  // run that keeps its overloads leaves them for those on memrefs.
  bool wasResolved =
      from.hardware && from.isResolved() && !isa<DispatchOp>(site.op);
  auto symbol = dyn_cast<FlatSymbolRefAttr>(site.callee);
  if (!symbol)
    return wasResolved &&
           (site.kind != Site::Kind::PlainOp ||
            llvm::none_of(site.op->getOperandTypes(),
                          llvm::IsaPred<BaseMemRefType, TensorType>));

  Operation *target = program.lookup(symbol.getAttr());
  if (auto function = dyn_cast_if_present<func::FuncOp>(target)) {
    if (!wasResolved || (!function.isExternal() && !isMarkedResolved(function)))
      return false;
    edge.target = getOwnBody(function, *from.hardware, &from, site.op);
    return true;
  }
  if (site.kind != Site::Kind::Reference)
    return false;
  if (isa_and_present<FunctionOp>(target))
    edge.error = std::make_unique<Report>(
        site.op->getLoc(), symbol,
        " is a kin.function, which has no signature or address; "
        "it can only be dispatched");
  else if (target)
    edge.target = getFixed(target, &from, site.op);
  return true;
}

Edge InstanceGraph::resolveSite(Instance &from, const Site &site,
                                const HardwareNode *placement) {
  Edge edge;
  edge.site = &site;
  edge.needsNoSearch = resolveWithoutSearch(from, edge);
  if (edge.needsNoSearch)
    return edge;

  Operation *op = site.op;
  if (!placement && site.kind != Site::Kind::Reference)
    placement = getPlacement(from, op);
  edge.isPlaced = placement != nullptr;
  edge.call.callee = site.callee;
  // A declaration has no hardware, but its attributes may refer to symbols.
  edge.call.hardware = placement       ? placement
                       : from.hardware ? from.hardware
                                       : &hardware;
  if (site.kind == Site::Kind::Reference) {
    edge.call.type = program.lookupFunction(site.callee).getFunctionType();
  } else if (site.kind == Site::Kind::Dispatch) {
    edge.call.type = cast<DispatchSite>(op).getCalleeType();
    edge.call.attributes = cast<DispatchSite>(op).getCalleeAttrsAttr();
    if (auto call = dyn_cast<DispatchOp>(op); call && call.getNext()) {
      edge.isNext = true;
      edge.call.attributes =
          inheritMatching(cast<Overload>(from.body), edge.call.attributes);
    }
  } else {
    edge.call.type = FunctionType::get(op->getContext(), op->getOperandTypes(),
                                       op->getResultTypes());
  }

  std::optional<Report> error;
  if (site.kind != Site::Kind::Reference)
    error = placeByOperands(edge);
  if (!error && site.kind == Site::Kind::Dispatch && isa<LaunchOp>(op))
    error = specializations.adaptLaunch(edge.call, op->getLoc());
  if (error) {
    edge.error = std::make_unique<Report>(std::move(*error));
    return edge;
  }

  if (isa<OpNameAttr>(site.callee))
    edge.isLiteral = isLiteralOp(from, site, edge);
  else
    edge.isLiteral = site.kind != Site::Kind::Reference && isMarkedLiteral(op);
  if (site.kind == Site::Kind::PlainOp && !edge.isLiteral) {
    edge.call.attributes = getPlainOpAttributes(op);
    edge.isNext = from.match && from.callee == site.callee;
  }
  bindTarget(from, edge, op);
  return edge;
}

std::optional<Report> InstanceGraph::checkHardware(const HardwareNode *caller,
                                                   const Edge &edge,
                                                   const HardwareNode &where,
                                                   Location loc) {
  auto describe = [&] {
    return concat(formatCalleeAndTypes(edge.call), " on ", where.getName());
  };
  if (caller && caller != &where && caller->has(Capability::OwnMemory))
    return Report(loc, describe(), " cannot be called from ", caller->getName(),
                  ": code on a device with its own memory may not "
                  "name other hardware");
  // A launch makes its item where it runs, unless its kernel is pinned
  // elsewhere.
  bool makesItem =
      edge.site && edge.site->isKernelSite() && &where == edge.call.hardware;
  if (caller != &where && where.has(Capability::OwnMemory) && edge.site &&
      !makesItem &&
      llvm::any_of(edge.call.type.getInputs(), llvm::IsaPred<ItemType>))
    return Report(loc, describe(),
                  " cannot be given a work item from other hardware");
  if (std::optional<Capability> lacking =
          scanner.findMissingCapability(edge.call.type, where))
    return Report(loc, describe(), " needs ", getCapabilityName(*lacking),
                  ", which ", where.getName(), " lacks");
  return std::nullopt;
}

/// The unresolved copy that an earlier run kept of `function`, if `call` needs
/// it: the function may forward to an overload now, or be for other hardware.
static Operation *getKeptSource(Program &program, const Selector &selector,
                                func::FuncOp function, const Call &call) {
  func::FuncOp source =
      program.lookupFunction(function->getAttr(KinDialect::kSourceAttrName));
  if (!source || source.isExternal() ||
      source.getFunctionType() != function.getFunctionType())
    return nullptr;
  bool isSameHardware =
      source->hasAttr(KinDialect::kHardwareAttrName) ||
      &program.getHardware().getHardware(function) == call.hardware;
  return isSameHardware && !selector.hasCandidates(call.callee) ? nullptr
                                                                : source;
}

static bool needsThunk(const Instance &from, const Edge &edge) {
  if (!edge.site)
    return false;
  const Instance &target = *edge.target;
  // Only a call has room for casts, and for `no_inline`.
  if (edge.site->kind == Site::Kind::Reference)
    return target.type != edge.call.type;
  if (edge.site->isArraySite())
    return (target.type != edge.call.type && !edge.site->isKernelSite()) ||
           (target.hardware && target.hardware != edge.call.hardware);
  // A declaration runs wherever it is called from.
  return !target.hardware && edge.call.hardware != from.hardware;
}

/// Sets `edge.choice`, or says why there is none.
std::optional<Report> InstanceGraph::chooseOverload(const Instance &from,
                                                    Edge &edge, Location loc) {
  const Call &call = edge.call;
  const Candidate *after = edge.isNext ? from.match->candidate : nullptr;
  edge.choice = edge.isLiteral ? selector.chooseDefault(call)
                               : selector.choose(call, after);
  if (edge.choice.outcome == Outcome::Overloaded)
    return std::nullopt;
  if (edge.isLiteral && edge.choice.outcome == Outcome::NoMatch)
    return Report(loc, call.callee,
                  " has no body of its own for a 'kin.literal' call to run");
  if (edge.choice.outcome != Outcome::Default)
    return toReport(selector.explain(call, after), loc);

  // A plain op has been verified; one that a dispatch names has not.
  auto op = dyn_cast<OpNameAttr>(call.callee);
  if (!op || edge.site->kind == Site::Kind::PlainOp)
    return std::nullopt;
  auto [entry, isNew] =
      plainOpErrors.try_emplace({op, call.type, call.attributes});
  std::optional<std::string> &problem = entry->second;
  if (isNew)
    problem = withPlainOp(op, call.type, call.attributes);
  if (!problem)
    return std::nullopt;
  Report report = edge.isLiteral
                      ? Report(loc, formatCall(call) + " is the op itself")
                      : toReport(selector.explain(call, after), loc);
  report.message += "; but " + *problem;
  return report;
}

/// The instance for `edge.choice`; null if the op itself can stand in its site.
Instance *InstanceGraph::getTarget(Instance &from, const Edge &edge,
                                   Operation *op) {
  const Call &call = edge.call;
  Instance target{.hardware = call.hardware, .callee = call.callee};
  if (const Match *match = edge.choice.match) {
    target.kind = Instance::Kind::Overload;
    target.match = match;
    target.source = match->candidate->overload;
    target.type = match->type;
  } else if (func::FuncOp function = program.lookupFunction(call.callee)) {
    target.source = getKeptSource(program, selector, function, call);
    if (!target.source)
      return getOwnBody(function, *call.hardware, &from, op);
    target.kind = Instance::Kind::Function;
    target.type = function.getFunctionType();
    target.hardware = getPinnedHardwareOr(target.source, call.hardware);
  } else {
    // A map keeps its `on`, and carries the op there.
    if (call.hardware == from.hardware || edge.site->isArraySite())
      return nullptr;
    target.kind = Instance::Kind::PlainOp;
    target.type = call.type;
    target.attributes =
        dropDefaults(cast<OpNameAttr>(call.callee), call.type, call.attributes);
  }
  return intern(std::move(target), &from, op);
}

/// Gives the edge, whose call is set, its target or its error.
void InstanceGraph::bindTarget(Instance &from, Edge &edge, Operation *op) {
  const HardwareNode *where = edge.call.hardware;
  std::optional<Report> error =
      checkHardware(isa<SpecializeOp>(op) ? nullptr : from.hardware, edge,
                    *where, op->getLoc());
  if (!error)
    error = chooseOverload(from, edge, op->getLoc());
  Instance *target = error ? nullptr : getTarget(from, edge, op);
  // A pinned function takes the call further still.
  if (target && target->hardware && target->hardware != where) {
    bool isArraySite = edge.site && edge.site->isArraySite();
    error = checkHardware(isArraySite ? where : from.hardware, edge,
                          *target->hardware, op->getLoc());
  }
  if (error) {
    edge.error = std::make_unique<Report>(std::move(*error));
    return;
  }
  LLVM_DEBUG(llvm::dbgs() << "in " << formatInstance(from) << ": "
                          << formatChoice(edge.call, edge.choice, edge.isNext)
                          << "\n");
  edge.target = target;
  if (target && needsThunk(from, edge))
    edge.target = getThunk(edge, from, op);
}
