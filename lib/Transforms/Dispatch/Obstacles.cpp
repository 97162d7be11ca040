//===- Obstacles.cpp - What keeps code from moving ------------------------===//

#include "Transforms/Dispatch/Offload.h"

#include "Dialect/Link.h"
#include "Dispatch/PlainOp.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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
                                        const HardwareNode &hardware,
                                        const Edge &edge) {
  const GPUBackend *backend =
      lookupGPUBackend(from.type.getContext(), hardware);
  if (backend && &hardware == from.hardware &&
      edge.target->component == from.component &&
      !backend->getLimits(hardware).hasRecursion)
    return Report(edge.site ? edge.site->op->getLoc() : from.getLoc(),
                  formatInstance(from), " is recursive, which ",
                  hardware.getName(), " does not allow");
  // So is what it calls through helpers.
  for (const Instance *link = &from; link && link->hardware == &hardware;
       link = link->caller)
    if (isDeviceOverload(*link))
      return std::nullopt;
  return findMissingDefinition(*edge.target, hardware);
}

std::optional<Report> kin::findObstacle(Operation *op,
                                        const HardwareNode &hardware) {
  if (hardware.getBackend().empty())
    return Report(op->getLoc(), hardware.getName(), " has no back end",
                  hardware.getDriver().empty()
                      ? ""
                      : ", and runs only its own overloads");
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

/// Whether `op` is in code that the work items of a device run.
static bool isInParallelCode(Operation *op) {
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (isa<affine::AffineParallelOp, linalg::LinalgOp, scf::ForallOp,
            scf::ParallelOp>(op))
      return true;
  return false;
}

/// Whether bufferization makes a load of `op`, or nothing.
static bool onlyReadsTensor(Operation *op) {
  return isa<tensor::DimOp, tensor::ExtractOp, tensor::RankOp>(op);
}

/// Whether a device needs the host to allocate for `op`.
static bool needsHost(Operation *op) {
  return isa<AllocateOp, ReleaseOp, memref::AllocOp, memref::DeallocOp>(op) ||
         isa_and_present<bufferization::BufferizationDialect,
                         tensor::TensorDialect>(op->getDialect());
}

void Obstacles::addCallees(ArrayRef<Edge> edges, Findings &found) {
  for (const Edge &edge : edges) {
    if (!edge.target)
      continue;
    Findings beneath = byComponent.lookup(edge.target->component);
    if (StringAttr why = edge.target->getReasonForHost())
      beneath = {
          .hostWork = &reports.emplace_back(
              edge.site ? edge.site->op->getLoc() : edge.target->getLoc(),
              "part of it runs on the host, since ", why.getValue())};
    if (!found.obstacle)
      found.obstacle = beneath.obstacle;
    bool isPerItem = edge.site && (edge.site->isArraySite() ||
                                   isInParallelCode(edge.site->op));
    const Report *&slot = isPerItem ? found.obstacle : found.hostWork;
    if (!slot)
      slot = beneath.hostWork;
  }
}

/// Adds the first obstacle in `root` itself, whatever its callees hold.
void Obstacles::findInCode(const Instance &from, Operation *root,
                           const HardwareNode &hardware, ArrayRef<Edge> edges,
                           Findings &found) {
  auto note = [&](const Report *&slot, std::optional<Report> report) {
    if (report && !slot)
      slot = &reports.emplace_back(std::move(*report));
  };
  // With no back end, its code runs on the host.
  bool isLowered =
      !hardware.getBackend().empty() || hardware.getDriver().empty();
  // These become calls, constants or other ops.
  DenseSet<Operation *> replaced;
  std::optional<Report> inDispatch;
  for (const Edge &edge : edges) {
    if (edge.error)
      return note(found.obstacle, *edge.error);
    if (edge.target && from.type)
      note(found.obstacle, findInCall(from, hardware, edge));
    if (!edge.site)
      continue;
    Operation *op = edge.site->op;
    if (edge.site->kind == Site::Kind::Reference) {
      if (edge.target && edge.target->kind == Instance::Kind::Fixed &&
          isMutableGlobal(edge.target->source) && isLowered &&
          hardware.has(Capability::OwnMemory))
        note(found.obstacle,
             Report(op->getLoc(), "it touches the mutable global ",
                    edge.site->callee, ", and ", hardware.getName(),
                    " has memory of its own"));
    } else if (isa<DispatchOp, ConstantOp>(op) ||
               (edge.site->kind == Site::Kind::PlainOp && edge.target)) {
      replaced.insert(op);
    }
    if (edge.site->kind == Site::Kind::Dispatch && !edge.target &&
        !edge.needsNoSearch && !inDispatch && isLowered)
      inDispatch = findPlainOpObstacle(edge, op->getLoc());
  }
  note(found.obstacle, inDispatch);
  if (found.obstacle || !root || !isLowered)
    return;

  bool isDriven = lookupGPUBackend(root->getContext(), hardware) != nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == from.body || isa<ReturnOp>(op) ||
        (isDriven && onlyReadsTensor(op)))
      return WalkResult::advance();
    if (replaced.contains(op))
      return WalkResult::skip();
    note(isDriven && needsHost(op) && !isInParallelCode(op) ? found.hostWork
                                                            : found.obstacle,
         findObstacle(op, hardware));
    return found.obstacle ? WalkResult::interrupt() : WalkResult::advance();
  });
}

void Obstacles::judgeExplored() {
  // Callees come first, and a whole component shares its findings.
  for (const Instance *next : graph.getExplored().drop_front(numJudged)) {
    Findings found = byComponent.lookup(next->component);
    if (!found.obstacle && next->error)
      found.obstacle = next->error.get();
    if (!found.obstacle && next->summary && next->summary->deviceOp)
      found.obstacle =
          &reports.emplace_back(next->summary->deviceOp->getLoc(),
                                "it uses an array that is already on a device");
    if (!found.obstacle && next->hardware)
      findInCode(*next, next->body, *next->hardware, next->edges, found);
    addCallees(next->edges, found);
    byComponent[next->component] = found;
  }
  numJudged = graph.getExplored().size();
}

const Report *Obstacles::findBeneath(Instance &instance, bool isPerItem) {
  graph.explore(instance);
  judgeExplored();
  Findings found = byComponent.lookup(instance.component);
  return found.obstacle || !isPerItem ? found.obstacle : found.hostWork;
}

std::optional<Report> Obstacles::findInRegion(const Instance &from,
                                              Operation *op,
                                              const HardwareNode &hardware,
                                              ArrayRef<Edge> edges) {
  for (const Edge &edge : edges) {
    if (!edge.target)
      continue;
    graph.explore(*edge.target);
    if (const HardwareNode *pinned = edge.target->hardware;
        pinned && pinned != &hardware && !edge.isPlaced &&
        !edge.target->getReasonForHost() &&
        edge.target->kind != Instance::Kind::Fixed)
      return Report(edge.site->op->getLoc(),
                    "it calls a function that is "
                    "pinned to ",
                    pinned->getName());
  }
  judgeExplored();
  Findings found;
  findInCode(from, op, hardware, edges, found);
  addCallees(edges, found);
  const Report *first = found.obstacle ? found.obstacle : found.hostWork;
  return first ? std::optional(*first) : std::nullopt;
}
