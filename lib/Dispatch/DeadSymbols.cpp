//===- DeadSymbols.cpp - What resolve leaves behind -----------------------===//

#include "Dispatch/DeadSymbols.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::kin;

using OpSet = SetVector<Operation *>;

/// Adds to `ops` the functions that they use, and so on, if `admits` them.
static void addUsedFunctions(Program &program, OpSet &ops,
                             function_ref<bool(Operation *)> admits) {
  for (size_t next = 0; next < ops.size(); ++next)
    forEachSymbolUse(ops[next], [&](StringAttr name) {
      Operation *used = program.lookup(name);
      if (isa_and_present<func::FuncOp>(used) && admits(used))
        ops.insert(used);
    });
}

DenseSet<Operation *> kin::findKeptFunctions(Program &program) {
  OpSet ops(llvm::from_range, program.getOverloads());
  addUsedFunctions(program, ops, [](Operation *) { return true; });
  return {llvm::from_range,
          llvm::make_filter_range(ops, llvm::IsaPred<func::FuncOp>)};
}

/// Whether `function` would be wrong, or invalid, without the overloads.
static bool needsResolving(Scanner &scanner, Operation *function) {
  const Contents &contents = scanner.scan(function);
  bool isResolved = function->hasAttr(KinDialect::kResolvedAttrName);
  return contents.genericOp || contents.strandedOp ||
         llvm::any_of(contents.sites, [&](const Site &site) {
           return isa<DispatchOp, ConstantOp>(site.op) ||
                  site.op->hasAttr(KinDialect::kMovesAttrName) ||
                  (site.kind == Site::Kind::Dispatch && !isResolved);
         });
}

SmallVector<Operation *> kin::findLeftovers(InstanceGraph &graph,
                                            const DenseSet<Operation *> &live,
                                            const DenseSet<Operation *> &kept,
                                            bool keepOverloads) {
  Program &program = graph.getProgram();
  SmallVector<Operation *> unreached;
  OpSet doomed;
  DenseMap<Operation *, SmallVector<Operation *, 1>> users;
  for (Operation &op : program.getModule()) {
    if (isa<Overload, FunctionOp>(op)) {
      if (!keepOverloads)
        doomed.insert(&op);
    } else if (isa<func::FuncOp>(op) && !live.contains(&op) &&
               !kept.contains(&op) &&
               program.lookup(SymbolTable::getSymbolName(&op)) == &op) {
      unreached.push_back(&op);
      if (needsResolving(graph.getScanner(), &op))
        doomed.insert(&op);
      forEachSymbolUse(&op, [&](StringAttr name) {
        users[program.lookup(name)].push_back(&op);
      });
    }
  }
  // What uses a function that must go cannot stay.
  for (size_t next = 0; next < doomed.size(); ++next)
    doomed.insert_range(users.lookup(doomed[next]));

  // What only served those, or has been copied, need not.
  OpSet spent = doomed;
  for (const Instance *instance : graph.getExplored())
    if (instance->source && !isa<ModuleOp>(instance->source))
      spent.insert(instance->source);
  if (!unreached.empty())
    addUsedFunctions(program, spent, [](Operation *) { return true; });

  OpSet staying;
  for (Operation *function : unreached)
    if (!spent.contains(function))
      staying.insert(function);
  addUsedFunctions(program, staying,
                   [&](Operation *used) { return !live.contains(used); });

  for (Operation *function : unreached)
    if (!staying.contains(function))
      doomed.insert(function);
  return llvm::to_vector(doomed);
}
