//===- Obstacles.cpp - What keeps code from moving ------------------------===//

#include "Transforms/Dispatch/Offload.h"

#include "Dialect/Link.h"
#include "Dispatch/PlainOp.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Another dialect's global is taken to be mutable, since it may be.
static bool isMutableGlobal(Operation *symbol) {
  if (auto global = dyn_cast<memref::GlobalOp>(symbol))
    return !global.getConstant();
  if (auto global = dyn_cast<LLVM::GlobalOp>(symbol))
    return !global.getConstant();
  return !isa<FunctionOpInterface>(symbol) &&
         !symbol->hasTrait<OpTrait::SymbolTable>();
}

std::optional<Report> kin::findMissingDefinition(const Instance &callee,
                                                 const HardwareNode &hardware) {
  auto declaration = dyn_cast_if_present<FunctionOpInterface>(callee.source);
  if (!declaration || !declaration.isExternal())
    return std::nullopt;
  MLIRContext *context = declaration.getContext();
  const GPUBackend *backend = lookupGPUBackend(context, hardware);
  if (!backend)
    return std::nullopt;
  bool isLinked = false;
  if (declaration->hasAttr(KinDialect::kLinkAttrName))
    // A file that cannot be read is reported by whoever links it.
    captureError(context, [&] {
      auto files = readLinkedFiles(declaration.getOperation());
      isLinked =
          failed(files) || llvm::any_of(*files, [&](const LinkedFile &file) {
            return backend->canLink(file.contents->getBuffer());
          });
    });
  if (isLinked)
    return std::nullopt;
  return Report(declaration.getLoc(), callee.callee,
                " has no body, and links no file for ", hardware.getName());
}

/// Whether `instance` is an overload that was written for devices alone. What
/// that calls is taken to exist there.
static bool isDeviceOverload(const Instance &instance) {
  return instance.match &&
         instance.match->candidate->level->has(Capability::OwnMemory);
}

/// What the call `edge` needs and the hardware of `from` lacks.
static std::optional<Report> findInCall(const Instance &from,
                                        const Edge &edge) {
  const HardwareNode &hardware = *from.hardware;
  const GPUBackend *backend =
      lookupGPUBackend(from.type.getContext(), hardware);
  if (backend && edge.target->component == from.component &&
      !backend->getLimits(hardware).hasRecursion)
    return Report(edge.site ? edge.site->op->getLoc() : from.getLoc(),
                  formatInstance(from), " is recursive, which ",
                  hardware.getName(), " does not allow");
  if (isDeviceOverload(from))
    return std::nullopt;
  return findMissingDefinition(*edge.target, hardware);
}

std::optional<Report> kin::findObstacle(Operation *op,
                                        const HardwareNode &hardware) {
  if (hardware.getBackend().empty())
    return Report(op->getLoc(), hardware.getName(), " has no back end");
  // A back end that this build lacks cannot be asked; another tool may have it.
  const Backend *backend = lookupBackend(op->getContext(), hardware);
  if (backend && !backend->canLower(op))
    return Report(op->getLoc(), "'", op->getName(), "' cannot be lowered for ",
                  hardware.getName());
  return std::nullopt;
}

std::optional<Report> kin::findPlainOpObstacle(const Edge &edge, Location loc) {
  const Call &call = edge.call;
  std::optional<Report> found;
  withPlainOp(cast<OpNameAttr>(call.callee), call.type, call.attributes,
              [&](Operation *op) { found = findObstacle(op, *call.hardware); });
  if (found)
    found->location = loc;
  return found;
}

/// The first obstacle in `instance` itself, whatever its callees hold.
static std::optional<Report> findInBody(const Instance &instance) {
  if (instance.error)
    return *instance.error;
  if (instance.summary && instance.summary->deviceOp)
    return Report(instance.summary->deviceOp->getLoc(),
                  "it uses an array that is already on a device");
  // These become calls, constants or other ops.
  DenseSet<Operation *> replaced;
  std::optional<Report> found;
  for (const Edge &edge : instance.edges) {
    if (edge.error)
      return *edge.error;
    if (edge.target && instance.hardware && instance.type)
      if (std::optional<Report> reason = findInCall(instance, edge))
        return reason;
    if (!edge.site || !instance.hardware)
      continue;
    Operation *op = edge.site->op;
    if (edge.site->kind == Site::Kind::Reference) {
      if (edge.target && edge.target->kind == Instance::Kind::Fixed &&
          isMutableGlobal(edge.target->source) &&
          instance.hardware->has(Capability::OwnMemory))
        return Report(op->getLoc(), "it touches the mutable global ",
                      edge.site->callee, ", and ", instance.hardware->getName(),
                      " has memory of its own");
    } else if (isa<DispatchOp, ConstantOp>(op) ||
               (edge.site->kind == Site::Kind::PlainOp && edge.target)) {
      replaced.insert(op);
    }
    if (edge.site->kind == Site::Kind::Dispatch && !edge.target &&
        !edge.needsNoSearch && !found)
      found = findPlainOpObstacle(edge, op->getLoc());
  }
  if (found || !instance.body || !instance.hardware)
    return found;

  instance.body->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == instance.body || isa<ReturnOp>(op))
      return WalkResult::advance();
    if (replaced.contains(op))
      return WalkResult::skip();
    found = findObstacle(op, *instance.hardware);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

const Report *Obstacles::findBeneath(Instance &instance) {
  graph.explore(instance);
  // Callees come first, and a whole component shares one obstacle.
  for (const Instance *next : graph.getExplored().drop_front(numJudged)) {
    const Report *found = byComponent.lookup(next->component);
    if (!found)
      if (std::optional<Report> own = findInBody(*next))
        found = &reports.emplace_back(std::move(*own));
    for (const Edge &edge : next->edges)
      if (!found && edge.target)
        found = byComponent.lookup(edge.target->component);
    if (found)
      byComponent[next->component] = found;
  }
  numJudged = graph.getExplored().size();
  return byComponent.lookup(instance.component);
}
