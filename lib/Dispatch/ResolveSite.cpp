//===- ResolveSite.cpp - Finds the instance that a site calls -------------===//
//
// A site is resolved in four steps: find its hardware, from its `on`, its
// arrays or its caller; check that the call can be made there; choose an
// overload; and find or make the winner's instance.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Devices.h"
#include "Dispatch/InstanceGraph.h"
#include "Dispatch/Naming.h"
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
  if (isMarkedLiteral(site.op) || isOnIndex(edge.call.type) || from.guarded)
    return true;
  if (site.kind == Site::Kind::PlainOp)
    return isa<IntrinsicOp>(from.body) || isMarkedLiteral(from.body);
  // A generic intrinsic has no other way to write its ops.
  return isa<IntrinsicOp>(from.body) && !edge.isNext && !edge.isPlaced;
}

/// `next` keeps the attributes that its overload serves, unless it gives
/// others.
static DictionaryAttr inheritMatching(const Instance &from,
                                      DictionaryAttr given) {
  auto overload = cast<Overload>(from.body);
  NamedAttrList attrs(
      bindAnyValues(overload.getMatchingAttr(), from.attributes));
  if (attrs.empty())
    return given;
  if (given)
    for (NamedAttribute attr : given)
      attrs.set(attr.getName(), attr.getValue());
  return attrs.getDictionary(overload.getContext());
}

const HardwareNode *InstanceGraph::getPlacement(const Instance &from,
                                                Edge &edge) {
  const ModuleHardware &known = program.getHardware();
  Operation *op = edge.site->op;
  if (auto site = dyn_cast<DispatchSite>(op); site && site.getHardwareAttr())
    return lookupHardware(site.getHardwareAttr());
  if (const HardwareNode *pinned = getPinnedHardwareOr(op, nullptr))
    return pinned;
  auto moves = op->getAttrOfType<ArrayAttr>(KinDialect::kMovesAttrName);
  if (!moves)
    return nullptr;
  for (auto move : moves.getAsRange<MoveAttr>()) {
    // What was offloaded from `cpu` may be resolved for one CPU in particular.
    const HardwareNode &host = known.lookup(move.getFrom());
    bool isHost = edge.caller == &host || (edge.caller == &hardware &&
                                           selector.isWithin(hardware, host));
    if (isHost && (!move.getSignature() || move.getSignature() == from.type)) {
      edge.isPlacedWhileGuarded =
          op->hasAttr(KinDialect::kWhileGuardedAttrName);
      return lookupHardware(move.getTo());
    }
  }
  return nullptr;
}

/// Checks that a loop or a linalg op can run on `edge.call.hardware`.
void InstanceGraph::resolveRegion(Edge &edge) {
  Operation *op = edge.site->op;
  const HardwareNode &where = *edge.call.hardware;
  auto fail = [&](Operation *culprit, const auto &...parts) {
    edge.error = std::make_unique<Report>(culprit->getLoc(), "'",
                                          culprit->getName(), "' ", parts...);
  };
  if (!edge.caller || &where == edge.caller)
    return;
  if (edge.caller->has(Capability::OwnMemory))
    return fail(op, "cannot run on ", where.getName(), " from ",
                edge.caller->getName(),
                ": code on a device with its own memory may not name other "
                "hardware");
  const BodySummary &summary = scanner.scan(op);
  for (auto [capability, user] : summary.needs)
    if (!where.has(capability))
      return fail(user, "needs ", getCapabilityName(capability), ", which ",
                  where.getName(), " lacks");
  if (summary.indirectCall && where.has(Capability::OwnMemory))
    fail(summary.indirectCall, "cannot call indirectly on ", where.getName(),
         ", which has memory of its own");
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
        return Report(op->getLoc(), describeCallee(call.callee),
                      " has arrays in two places: argument ", number + 1,
                      " is on ", device, ", but an earlier one is on ", first);
      if (device && !runsOnDevice(*call.hardware, device, known))
        return Report(op->getLoc(), describeCallee(call.callee),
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
  if (site.kind == Site::Kind::Attribute) {
    std::string why = "only an overload that matches an attribute with "
                      "#kin.any, or its guard, can read one";
    if (from.attributes)
      edge.constants = readAttribute(cast<AttributeOp>(site.op),
                                     from.guarded ? from.guarded : from.callee,
                                     from.attributes, &why);
    if (!edge.constants)
      edge.error = std::make_unique<Report>(site.op->getLoc(), why);
    return true;
  }
  if (site.kind == Site::Kind::Region)
    return false;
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
    edge.target = getOwnBody(function, *edge.caller, &from, site.op);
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

Edge InstanceGraph::resolveSite(Instance &from, const Site &site, Trial trial) {
  Edge edge;
  edge.site = &site;
  edge.caller = trial.around  ? trial.around
                : site.region ? from.edges[*site.region].call.hardware
                              : from.hardware;
  edge.needsNoSearch = resolveWithoutSearch(from, edge);
  if (edge.needsNoSearch)
    return edge;

  Operation *op = site.op;
  const HardwareNode *placement = trial.placement;
  edge.isPlacedWhileGuarded = trial.isPlacedWhileGuarded;
  if (!placement && site.kind != Site::Kind::Reference)
    placement = getPlacement(from, edge);
  edge.isPlaced = placement != nullptr;
  edge.call.callee = site.callee;
  // A declaration has no hardware, but its attributes may refer to symbols.
  edge.call.hardware = placement     ? placement
                       : edge.caller ? edge.caller
                                     : &hardware;
  if (site.kind == Site::Kind::Region) {
    resolveRegion(edge);
    return edge;
  }

  if (site.kind == Site::Kind::Reference) {
    edge.call.type = program.lookupFunction(site.callee).getFunctionType();
  } else if (site.kind == Site::Kind::Dispatch) {
    edge.call.type = cast<DispatchSite>(op).getCalleeType();
    edge.call.attributes = cast<DispatchSite>(op).getCalleeAttrsAttr();
    if (auto call = dyn_cast<DispatchOp>(op); call && call.getNext()) {
      edge.isNext = true;
      edge.call.attributes = inheritMatching(from, edge.call.attributes);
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
  if (edge.isNext)
    edge.after = from.match->candidate;
  if (from.guarded && isa<FlatSymbolRefAttr>(site.callee))
    bindInGuard(from, edge, {from.guarded, nullptr, nullptr, from.attributes},
                op);
  else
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

static bool needsThunk(const Edge &edge) {
  if (!edge.site)
    return false;
  const Instance &target = *edge.target;
  // Only a call has room for casts, for `no_inline`, and for a guard's test.
  if (target.kind == Instance::Kind::Guarded)
    return edge.site->kind == Site::Kind::Reference || edge.site->isArraySite();
  if (edge.site->kind == Site::Kind::Reference)
    return target.type != edge.call.type;
  if (edge.site->isArraySite())
    return (target.type != edge.call.type && !edge.site->isKernelSite()) ||
           (target.hardware && target.hardware != edge.call.hardware);
  // A declaration runs wherever it is called from.
  return !target.hardware && edge.call.hardware != edge.caller;
}

/// Sets `edge.choice`, or says why there is none.
std::optional<Report> InstanceGraph::chooseOverload(Edge &edge, Location loc) {
  const Call &call = edge.call;
  const Candidate *after = edge.after;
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
    if (readsAttributes(match->candidate->overload))
      target.attributes = selector.normalize(call).attributes;
  } else if (func::FuncOp function = program.lookupFunction(call.callee)) {
    target.source = getKeptSource(program, selector, function, call);
    if (!target.source)
      return getOwnBody(function, *call.hardware, &from, op);
    target.kind = Instance::Kind::Function;
    target.type = function.getFunctionType();
    target.hardware = getPinnedHardwareOr(target.source, call.hardware);
  } else {
    // A map keeps its `on`, and carries the op there. So does a linalg op.
    if (call.hardware == edge.caller || edge.site->isArraySite() ||
        (isPlaceable(op) && from.kind != Instance::Kind::Guarded))
      return nullptr;
    target.kind = Instance::Kind::PlainOp;
    target.type = call.type;
    target.attributes =
        dropDefaults(cast<OpNameAttr>(call.callee), call.type, call.attributes);
  }
  return intern(std::move(target), &from, op);
}

/// Binds the call of a guard, or a call in one. Its ops will be literal.
void InstanceGraph::bindInGuard(Instance &from, Edge &edge, const Call &guarded,
                                Operation *op) {
  const Call &call = edge.call;
  auto callee = cast<FlatSymbolRefAttr>(call.callee);
  edge.choice = selector.chooseForGuard(callee, call.type);
  if (edge.choice.outcome != Outcome::Default &&
      edge.choice.outcome != Outcome::Overloaded) {
    Call general = call;
    general.hardware = program.getHardware().getTree().lookup("generic");
    edge.error = std::make_unique<Report>(
        toReport(selector.explain(general), op->getLoc()));
    edge.error->message = "in a guard, " + edge.error->message;
    return;
  }
  const Match *match = edge.choice.match;
  func::FuncOp function = program.lookupFunction(callee);
  if (!match && (function.isExternal() || isMarkedResolved(function))) {
    edge.target = getOwnBody(function, *call.hardware, &from, op);
    return;
  }
  edge.target = intern(
      {.kind = match ? Instance::Kind::Overload : Instance::Kind::Function,
       .source = match ? match->candidate->overload : function.getOperation(),
       .hardware = call.hardware,
       .callee = callee,
       .type = match ? match->type : function.getFunctionType(),
       .attributes = guarded.attributes,
       .guarded = guarded.callee,
       .match = match},
      &from, op);
}

/// The test of the guard of `edge.choice`, and what each outcome calls.
Instance *InstanceGraph::getGuarded(Instance &from, const Edge &edge,
                                    Operation *op) {
  const Call &call = edge.call;
  const Match &match = *edge.choice.match;
  bool isOnElements = edge.site && edge.site->isArraySite();
  const HardwareNode *tester =
      isOnElements || !edge.caller ? call.hardware : edge.caller;
  Instance &guarded = *add({.kind = Instance::Kind::Guarded,
                            .hardware = tester,
                            .callee = call.callee,
                            .type = call.type},
                           &from, op);
  guarded.edges.resize(3);
  for (Edge &each : guarded.edges)
    each.caller = tester;

  Edge &guard = guarded.edges[Instance::Guard];
  guard.call = {Overload(match.candidate->overload).getGuardAttr(), tester,
                match.getGuardType(), nullptr};
  guard.isLiteral = true;
  bindInGuard(guarded, guard, selector.normalize(call), op);

  Edge &winner = guarded.edges[Instance::Winner];
  winner.choice = edge.choice;
  winner.target = getTarget(guarded, edge, op);

  Edge &otherwise = guarded.edges[Instance::Otherwise];
  otherwise.call = call;
  otherwise.after = match.candidate;
  otherwise.isPlacedWhileGuarded = edge.isPlacedWhileGuarded;
  Choice next = selector.choose(call, match.candidate);
  if (edge.isPlacedWhileGuarded &&
      (!next.level || selector.isWithin(*tester, *next.level))) {
    otherwise.call.hardware = tester;
    otherwise.after = nullptr;
    otherwise.isPlacedWhileGuarded = false;
    next = selector.choose(otherwise.call);
  }
  // With nothing left, a false guard is an error of the run.
  otherwise.choice = next;
  if (next.outcome == Outcome::NoMatch)
    return &guarded;
  otherwise.site = edge.site;
  bindChoice(guarded, otherwise, op);
  otherwise.site = nullptr;
  return &guarded;
}

void InstanceGraph::bindChoice(Instance &from, Edge &edge, Operation *op) {
  const HardwareNode *where = edge.call.hardware;
  std::optional<Report> error =
      checkHardware(isa<SpecializeOp>(op) ? nullptr : edge.caller, edge, *where,
                    op->getLoc());
  if (!error)
    error = chooseOverload(edge, op->getLoc());
  Instance *target = nullptr;
  if (!error)
    target = edge.choice.isGuarded ? getGuarded(from, edge, op)
                                   : getTarget(from, edge, op);
  // A pinned function takes the call further still.
  if (target && target->hardware && target->hardware != where &&
      !edge.choice.isGuarded) {
    bool isArraySite = edge.site && edge.site->isArraySite();
    const HardwareNode *caller = isArraySite ? where : edge.caller;
    // The host drives a device's function, and makes such a call for it.
    if (!isArraySite && target->getReasonForHost())
      caller = nullptr;
    error = checkHardware(caller, edge, *target->hardware, op->getLoc());
  }
  if (error) {
    edge.error = std::make_unique<Report>(std::move(*error));
    return;
  }
  LLVM_DEBUG(llvm::dbgs() << "in " << formatInstance(from) << ": "
                          << formatChoice(edge.call, edge.choice, edge.isNext)
                          << "\n");
  edge.target = target;
}

/// Gives the edge, whose call is set, its target or its error.
void InstanceGraph::bindTarget(Instance &from, Edge &edge, Operation *op) {
  bindChoice(from, edge, op);
  if (edge.target && needsThunk(edge))
    edge.target = getThunk(edge, from, op);
}
