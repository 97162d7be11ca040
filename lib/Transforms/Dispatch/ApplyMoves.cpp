//===- ApplyMoves.cpp - Writes down what offload decided ------------------===//
//
// Instances share the body that they are made from. If a site moves in all of
// them, it gets an `on`. Otherwise `kin.moves` lists the hardware and the types
// for which it does:
//
//   kin.dispatch @f(%x) {kin.moves = [#kin.move<cpu to dpu in (f32) -> f32>]}
//
//===----------------------------------------------------------------------===//

#include "Transforms/Dispatch/Offload.h"

#include "Dispatch/PlainOp.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::kin;

/// Gives `site` an `on`, for which a call or a plain op becomes a dispatch.
static void placeForAll(const Site &site, bool isGenerated,
                        HardwareAttr target) {
  Operation *op = site.op;
  if (isGenerated)
    return op->setDiscardableAttr(KinDialect::kHardwareAttrName, target);
  if (site.kind == Site::Kind::Dispatch)
    return cast<DispatchSite>(op).setHardwareAttr(target);

  IRRewriter builder(op);
  DictionaryAttr attrs;
  if (auto name = dyn_cast<OpNameAttr>(site.callee))
    attrs = dropDefaults(
        name,
        builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()),
        getPlainOpAttributes(op));
  auto dispatch = DispatchOp::create(
      builder, op->getLoc(), op->getResultTypes(), site.callee,
      op->getOperands(), target, attrs && !attrs.empty() ? attrs : nullptr);
  // A dialect's own attributes may be valid only on its ops.
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (auto [prefix, rest] = attr.getName().strref().split('.');
        !rest.empty() && prefix != op->getName().getDialectNamespace())
      dispatch->setDiscardableAttr(attr.getName(), attr.getValue());
  builder.replaceOp(op, dispatch);
}

static void placeForSome(ArrayRef<const Instance *> instances, Operation *op,
                         HardwareAttr target) {
  MLIRContext *context = op->getContext();
  SmallVector<Attribute> moves;
  if (auto earlier = op->getAttrOfType<ArrayAttr>(KinDialect::kMovesAttrName))
    llvm::append_range(moves, earlier);
  for (const Instance *instance : instances) {
    bool isGeneric = instance->match && !instance->match->bindings.empty();
    moves.push_back(MoveAttr::get(
        context, HardwareAttr::get(context, instance->hardware->getName()),
        target, isGeneric ? instance->type : nullptr));
  }
  llvm::sort(moves, [](Attribute left, Attribute right) {
    return concat(left) < concat(right);
  });
  op->setDiscardableAttr(KinDialect::kMovesAttrName,
                         ArrayAttr::get(context, moves));
}

/// The providers' answers that are in use, sorted so that the output is stable.
static SmallVector<Overload> findProvided(ArrayRef<Instance *> reached) {
  std::map<StringRef, Overload> byKey;
  for (const Instance *instance : reached)
    if (instance->match && instance->match->candidate->provider)
      byKey[instance->source->getAttrOfType<StringAttr>(
          KinDialect::kProvidedAttrName)] =
          instance->match->candidate->overload;
  return llvm::to_vector(llvm::make_second_range(byKey));
}

void kin::applyMoves(InstanceGraph &graph, ArrayRef<Move> moves,
                     ArrayRef<Instance *> reached, const HardwareNode &target) {
  if (moves.empty())
    return;
  // `on target` says nothing new to code that is there already.
  DenseMap<Operation *, size_t> numAffected;
  for (const Instance *instance : reached)
    if (instance->body && instance->hardware != &target)
      ++numAffected[instance->source];

  llvm::MapVector<const Site *, SmallVector<Move, 1>> movers;
  for (Move move : moves)
    movers[&graph.getScanner().scan(move.instance->source).sites[move.site]]
        .push_back(move);

  Program &program = graph.getProgram();
  auto hardware = HardwareAttr::get(program.getContext(), target.getName());
  for (const auto &[site, own] : movers) {
    Operation *source = own.front().instance->source;
    bool isGuarded = llvm::any_of(own, std::mem_fn(&Move::isGuarded));
    // A pattern's body must keep its ops.
    if (own.size() == numAffected[source] && !isGuarded &&
        !source->hasAttr(KinDialect::kPatternAttrName)) {
      placeForAll(*site, llvm::any_of(own, std::mem_fn(&Move::isGenerated)),
                  hardware);
      continue;
    }
    placeForSome(llvm::map_to_vector(own, std::mem_fn(&Move::instance)),
                 site->op, hardware);
    if (isGuarded)
      site->op->setDiscardableAttr(KinDialect::kWhileGuardedAttrName,
                                   UnitAttr::get(program.getContext()));
  }
  // The moves rely on these, and some may be inside them.
  program.importOverloads(findProvided(reached));
}
