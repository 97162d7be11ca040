//===- DeadSymbols.cpp - What resolve erases ------------------------------===//
//
// A private function that nothing reaches is left alone, unless it would be
// invalid without the overloads, or only served code that has been copied.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Instantiate.h"

using namespace mlir;
using namespace mlir::kin;

using OpSet = SetVector<Operation *>;

/// Adds to `ops` the functions that they use, transitively, but for `excluded`.
static void addUsedFunctions(Program &program, OpSet &ops,
                             const DenseSet<Operation *> &excluded = {}) {
  for (size_t next = 0; next < ops.size(); ++next)
    forEachSymbolUse(ops[next], [&](StringAttr name) {
      Operation *used = program.lookup(name);
      if (isa_and_present<func::FuncOp>(used) && !excluded.contains(used))
        ops.insert(used);
    });
}

DenseSet<Operation *> kin::findKeptFunctions(Program &program) {
  OpSet ops(llvm::from_range, program.getOverloads());
  addUsedFunctions(program, ops);
  return {llvm::from_range,
          llvm::make_filter_range(ops, llvm::IsaPred<func::FuncOp>)};
}

/// Whether `function` would be wrong, or invalid, without the overloads.
static bool needsResolving(BodyScanner &scanner, Operation *function) {
  const BodySummary &summary = scanner.scan(function);
  return summary.genericOp || summary.opInSymbolTable ||
         llvm::any_of(summary.sites, [&](const Site &site) {
           return isa<AttributeOp, ConstantOp, DispatchOp>(site.op) ||
                  (site.kind == Site::Kind::Region &&
                   !isMarkedResolved(function)) ||
                  site.op->hasAttr(KinDialect::kMovesAttrName) ||
                  (site.kind == Site::Kind::Dispatch &&
                   !isMarkedResolved(function));
         });
}

SmallVector<Operation *> kin::findDeadSymbols(InstanceGraph &graph,
                                              const DenseSet<Operation *> &live,
                                              const DenseSet<Operation *> &kept,
                                              bool keepOverloads) {
  Program &program = graph.getProgram();
  SmallVector<Operation *> unreached;
  OpSet dead;
  DenseMap<Operation *, SmallVector<Operation *, 1>> users;
  for (Operation &op : program.getModule()) {
    if (isa<Overload, FunctionOp>(op)) {
      if (!keepOverloads)
        dead.insert(&op);
    } else if (isa<func::FuncOp>(op) && !live.contains(&op) &&
               !kept.contains(&op) &&
               program.lookup(SymbolTable::getSymbolName(&op)) == &op) {
      unreached.push_back(&op);
      if (needsResolving(graph.getScanner(), &op))
        dead.insert(&op);
      forEachSymbolUse(&op, [&](StringAttr name) {
        users[program.lookup(name)].push_back(&op);
      });
    }
  }
  // The users of a dead function are dead too.
  for (size_t next = 0; next < dead.size(); ++next)
    dead.insert_range(users.lookup(dead[next]));

  // So is a function that has been copied, or that only those use.
  OpSet obsolete = dead;
  for (const Instance *instance : graph.getExplored())
    if (instance->source && !isa<ModuleOp>(instance->source))
      obsolete.insert(instance->source);
  if (!unreached.empty())
    addUsedFunctions(program, obsolete);

  OpSet survivors;
  for (Operation *function : unreached)
    if (!obsolete.contains(function))
      survivors.insert(function);
  addUsedFunctions(program, survivors, live);

  for (Operation *function : unreached)
    if (!survivors.contains(function))
      dead.insert(function);
  return llvm::to_vector(dead);
}
