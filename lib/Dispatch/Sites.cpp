//===- Sites.cpp - The ops in a body that resolve may change --------------===//

#include "Dispatch/Sites.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Unlike `getAttrs`, this makes no dictionary, which would live for ever.
static NamedAttrList collectAttributes(Operation *op) {
  NamedAttrList attrs(op->getRawDictionaryAttrs());
  if (op->isRegistered())
    op->getName().populateInherentAttrs(op, attrs);
  else if (Attribute properties = op->getPropertiesAsAttribute())
    attrs.append("properties", properties);
  return attrs;
}

static void forEachSymbol(Attribute attr,
                          function_ref<void(SymbolRefAttr)> visit) {
  if (auto symbol = dyn_cast<SymbolRefAttr>(attr))
    return visit(symbol);
  if (isa<StringAttr, IntegerAttr, FloatAttr, UnitAttr>(attr))
    return;
  attr.walk<WalkOrder::PreOrder>([&](SymbolRefAttr symbol) {
    visit(symbol);
    return WalkResult::skip();
  });
}

void kin::forEachSymbolUse(Operation *root,
                           function_ref<void(StringAttr)> visit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (NamedAttribute attr : collectAttributes(op))
      forEachSymbol(attr.getValue(), [&](SymbolRefAttr symbol) {
        visit(symbol.getRootReference());
      });
    return op->hasTrait<OpTrait::SymbolTable>() ? WalkResult::skip()
                                                : WalkResult::advance();
  });
}

BodyScanner::TypeFacts BodyScanner::getFacts(Type type) {
  if (auto known = typeFacts.find(type); known != typeFacts.end())
    return known->second;
  TypeFacts facts{type.isF16(), type.isF64(), isa<VarType, RealType>(type),
                  getDevice(type) != nullptr};
  auto include = [&](Type part) {
    TypeFacts inner = getFacts(part);
    facts.hasF16 |= inner.hasF16;
    facts.hasF64 |= inner.hasF64;
    facts.hasVariable |= inner.hasVariable;
    facts.hasDevice |= inner.hasDevice;
  };
  // A type in an attribute is not that of a value, so it needs no capability.
  type.walkImmediateSubElements(
      [&](Attribute attr) {
        attr.walk([&](VarType) { facts.hasVariable = true; });
      },
      include);
  return typeFacts[type] = facts;
}

std::optional<Capability>
BodyScanner::findMissingCapability(Type type, const HardwareNode &hardware) {
  if (!hardware.has(Capability::F64) && getFacts(type).hasF64)
    return Capability::F64;
  if (!hardware.has(Capability::F16) && getFacts(type).hasF16)
    return Capability::F16;
  return std::nullopt;
}

/// Whether `op`, before or after it is outlined, needs more than OpenCL asks of
/// every device: relaxed atomics, and fences that are for a group and weaker
/// than `seq_cst`.
static bool isOrdered(Operation *op) {
  if (auto atomic = dyn_cast<Atomic>(op))
    return atomic.getOrder() != MemoryOrder::Relaxed;
  if (auto barrier = dyn_cast<BarrierOp>(op))
    return barrier.getScope() != MemoryScope::Group;
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getOrder() == MemoryOrder::SequentiallyConsistent ||
           (fence.getOrder() != MemoryOrder::Relaxed &&
            fence.getScope() != MemoryScope::Group);
  if (auto fence = dyn_cast<LLVM::FenceOp>(op))
    return fence.getOrdering() == LLVM::AtomicOrdering::seq_cst ||
           fence.getSyncscope() != "workgroup";
  auto order = dyn_cast_if_present<StringAttr>(
      op->getDiscardableAttr(KinDialect::kOrderAttrName));
  return order && symbolizeMemoryOrder(order) != MemoryOrder::Relaxed;
}

void BodyScanner::scanTypes(Operation *op, BodySummary &summary) {
  auto need = [&](Capability capability) {
    if (!llvm::is_contained(llvm::make_first_range(summary.needs), capability))
      summary.needs.emplace_back(capability, op);
  };
  auto scanType = [&](Type type) {
    TypeFacts facts = getFacts(type);
    if (facts.hasF16)
      need(Capability::F16);
    if (facts.hasF64)
      need(Capability::F64);
    if (facts.hasVariable && !summary.genericOp)
      summary.genericOp = op;
    if (facts.hasDevice && !summary.deviceOp)
      summary.deviceOp = op;
  };
  llvm::for_each(op->getOperandTypes(), scanType);
  llvm::for_each(op->getResultTypes(), scanType);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::for_each(block.getArgumentTypes(), scanType);
  if (auto function = dyn_cast<func::FuncOp>(op))
    scanType(function.getFunctionType());

  Type atomic;
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    atomic = op->getResult(0).getType();
  else if (auto access = dyn_cast<Atomic>(op))
    atomic = access.getMemref().getType().getElementType();
  if (atomic && (atomic.isIndex() || atomic.isInteger(64) || atomic.isF64()))
    need(Capability::Atomics64);
  if (isOrdered(op))
    need(Capability::OrderedAtomics);
}

void BodyScanner::scanReferences(Operation *op, BodySummary &summary) {
  bool namesCallee = isa<func::CallOp, DispatchSite, Overload>(op);
  size_t first = summary.sites.size();
  for (NamedAttribute attr : collectAttributes(op)) {
    if ((namesCallee && attr.getName() == "callee") ||
        attr.getName() == KinDialect::kSourceAttrName ||
        attr.getName() == KinDialect::kGuardAttrName ||
        isa<StringAttr, IntegerAttr, FloatAttr>(attr.getValue()) ||
        attrsWithoutSymbols.contains(attr.getValue()))
      continue;
    bool found = false;
    forEachSymbol(attr.getValue(), [&](SymbolRefAttr symbol) {
      found = true;
      auto root = FlatSymbolRefAttr::get(symbol.getRootReference());
      if (llvm::none_of(ArrayRef(summary.sites).drop_front(first),
                        [&](const Site &site) { return site.callee == root; }))
        summary.sites.push_back({Site::Kind::Reference, op, root});
    });
    if (!found)
      attrsWithoutSymbols.insert(attr.getValue());
  }
}

/// The verifier has judged registered ops by their names, but others may have
/// any shape.
static bool canBeReplaced(Operation *op) {
  return op->isRegistered() ||
         (op->getNumRegions() == 0 && op->getNumSuccessors() == 0 &&
          (op->getNextNode() ||
           op->getParentOp()->hasTrait<OpTrait::NoTerminator>()));
}

void BodyScanner::scanOp(Operation *op, BodySummary &summary) {
  scanReferences(op, summary);
  if (auto call = dyn_cast<func::CallOp>(op)) {
    summary.sites.push_back({Site::Kind::Call, op, call.getCalleeAttr()});
  } else if (auto site = dyn_cast<DispatchSite>(op)) {
    summary.sites.push_back({Site::Kind::Dispatch, op, site.getCalleeAttr()});
  } else if (isa<ConstantOp>(op)) {
    summary.sites.push_back({Site::Kind::Constant, op, nullptr});
  } else if (isa<AttributeOp>(op)) {
    summary.sites.push_back({Site::Kind::Attribute, op, nullptr});
  } else if (ops.contains(op->getName()) && canBeReplaced(op)) {
    summary.sites.push_back(
        {Site::Kind::PlainOp, op,
         OpNameAttr::get(op->getContext(), op->getName().getStringRef())});
  } else if (isPlaced(op) || (findsAllRegions && isPlaceable(op))) {
    summary.sites.push_back({Site::Kind::Region, op, nullptr});
  } else if (auto other = dyn_cast<CallOpInterface>(op)) {
    if (isa<Value>(other.getCallableForCallee()) && !summary.indirectCall)
      summary.indirectCall = op;
  }
}

static Operation *findKinOp(Operation *table) {
  Operation *found = nullptr;
  table->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op))
      return WalkResult::skip();
    if (!isa<DispatchSite, ConstantOp>(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

const BodySummary &BodyScanner::scan(Operation *root) {
  const BodySummary *&known = scanned[root];
  if (known)
    return *known;
  BodySummary &summary = storage.emplace_back();
  known = &summary;
  SmallVector<unsigned> regions;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    while (!regions.empty() &&
           !summary.sites[regions.back()].op->isAncestor(op))
      regions.pop_back();
    size_t first = summary.sites.size();
    scanOp(op, summary);
    for (size_t number : llvm::seq(first, summary.sites.size())) {
      Site &site = summary.sites[number];
      if (!regions.empty())
        site.region = regions.back();
      if (site.kind == Site::Kind::Region)
        regions.push_back(number);
    }
    // The root comes last, so that an error points at a use if there is one.
    if (op != root)
      scanTypes(op, summary);
    if (op->getNumRegions() == 0)
      return WalkResult::advance();
    if (op->hasTrait<OpTrait::SymbolTable>()) {
      if (!summary.opInSymbolTable)
        summary.opInSymbolTable = findKinOp(op);
      return WalkResult::skip();
    }
    return isa<linalg::LinalgOp>(op) &&
                   getWhyNotOverloadable(op->getName()).empty()
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  scanTypes(root, summary);
  return summary;
}
