//===- Spellings.cpp - Ops that spell what has an overload ----------------===//
//
// A body is rewritten where it stands, for all the hardware that reaches it.
// That is safe, since each rewrite keeps its meaning: hardware with no overload
// gets the pattern's own body, or the named op itself.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Spellings.h"

#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::kin;

/// Within an overload, a spelling of its own callee means `next`.
static const Candidate *getAfter(const SpellingScope &scope, const Call &call) {
  Overload overload = scope.overload;
  return overload && overload.getCalleeAttr() == call.callee
             ? scope.selector.getCandidate(overload)
             : nullptr;
}

Choice SpellingScope::choose(Call call, bool mayMove) const {
  const Candidate *after = getAfter(*this, call);
  auto asked = nodes;
  if (target && mayMove && !after)
    asked.push_back(target);
  Choice best;
  for (const HardwareNode *node : asked) {
    call.hardware = node;
    // A tie or a failure is reported at the call.
    Choice choice = selector.choose(call, after);
    if (choice.level &&
        (!best.level || choice.level->getDepth() > best.level->getDepth()))
      best = choice;
  }
  return best;
}

void SpellingScope::explainMiss(Operation *op, Call call) const {
  if (!explain || !selector.hasCandidates(call.callee))
    return;
  call.hardware = target ? target : nodes.front();
  Report report =
      toReport(selector.explain(call, getAfter(*this, call)), op->getLoc());
  report.message =
      concat("this spells ", formatCall(call), ", but no overload on ",
             call.hardware->getName(), " accepts that");
  report.emit(DiagnosticSeverity::Remark);
}

namespace {
struct Speller {
  bool run();
  void findCallers();
  bool isTouched(Operation *op, const SpellingScope &scope);
  bool mayMove(OperationName name) const {
    return options.ops.empty() ||
           llvm::is_contained(options.ops, name.getStringRef());
  }
  bool rewrite(Operation *body, const SpellingScope &scope);

  InstanceGraph &graph;
  const SpellingOptions &options;
  Program &program = graph.getProgram();
  Selector &selector = graph.getSelector();
  SmallVector<func::FuncOp> patterns = findPatterns(program, selector);
  AttributeFilter attributes{};
  /// For each body, the callees with an overload that calls it.
  DenseMap<Operation *, DenseSet<Attribute>> callers{};
};
} // namespace

void Speller::findCallers() {
  llvm::MapVector<Attribute, SmallVector<Operation *>> overloads;
  for (Overload overload : program.getOverloads())
    overloads[overload.getCalleeAttr()].push_back(overload);
  for (const auto &[callee, own] : overloads) {
    auto op = dyn_cast<OpNameAttr>(callee);
    if (op ? !op.getOperationName().hasInterface<linalg::LinalgOp>()
           : !llvm::is_contained(patterns, program.lookupFunction(callee)))
      continue;
    SetVector<Operation *> reached(llvm::from_range, own);
    for (size_t next = 0; next < reached.size(); ++next)
      forEachSymbolUse(reached[next], [&](StringAttr name) {
        if (Operation *symbol = program.lookup(name))
          reached.insert(symbol);
        reached.insert_range(overloads.lookup(FlatSymbolRefAttr::get(name)));
      });
    for (Operation *body : reached.getArrayRef().drop_front(own.size()))
      callers[body].insert(callee);
  }
}

/// Whether an overload serves an op in the body of `op`.
bool Speller::isTouched(Operation *op, const SpellingScope &scope) {
  return llvm::any_of(op->getRegion(0).getOps(), [&](Operation &inner) {
    if (!selector.getOverloadedOps().contains(inner.getName()))
      return false;
    Call call = getPlainCall(&inner);
    return !isOnIndex(call.type) && scope.choose(call).level;
  });
}

bool Speller::rewrite(Operation *body, const SpellingScope &outer) {
  // Each op, with the hardware of the loop around it if that names any.
  auto findOps = [&] {
    SmallVector<std::pair<Operation *, const HardwareNode *>> found;
    body->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != body && op->hasTrait<OpTrait::SymbolTable>())
        return WalkResult::skip();
      Operation *loop = op->getParentOp();
      while (loop != body && loop && !isPlaced(loop))
        loop = loop->getParentOp();
      if (op != body && !isPlaced(op) &&
          !op->hasAttr(KinDialect::kLiteralAttrName))
        found.emplace_back(
            op, loop != body && loop->hasAttr(KinDialect::kHardwareAttrName)
                    ? &program.getHardware().getHardware(loop)
                    : nullptr);
      // The body of a named op is not the program's.
      return isa<linalg::LinalgOp>(op) &&
                     getWhyNotOverloadable(op->getName()).empty()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    return found;
  };
  auto getScope = [&](const HardwareNode *placed) {
    SpellingScope scope = outer;
    if (placed) {
      scope.nodes = {placed};
      scope.target = nullptr;
    }
    return scope;
  };

  bool changed = false;
  for (func::FuncOp pattern : patterns) {
    auto callee = FlatSymbolRefAttr::get(pattern);
    if (outer.isBeneath(callee))
      continue;
    DenseSet<Operation *> erased;
    for (auto [op, placed] : findOps()) {
      if (erased.contains(op))
        continue;
      if (op->getNumResults() == 0) {
        changed |=
            !outer.overload &&
            callPatternOnBuffers(pattern, op, getScope(placed), attributes);
        continue;
      }
      std::optional<Spelling> spelling =
          findSpelling(pattern, op, getScope(placed), attributes);
      if (!spelling)
        continue;
      changed = true;
      bool isNext = getAfter(outer, spelling->call) != nullptr;
      for (Operation *unused : callPattern(*spelling, isNext)) {
        unused->walk([&](Operation *inner) { erased.insert(inner); });
        unused->erase();
      }
    }
  }

  if (!options.onlyDialect.empty())
    return changed;
  auto ops = llvm::filter_to_vector(findOps(), [](auto found) {
    return isa<linalg::BatchMatmulOp, linalg::GenericOp>(found.first);
  });
  for (auto [op, placed] : llvm::reverse(ops)) {
    SpellingScope scope = getScope(placed);
    if (Operation *named =
            isa<linalg::GenericOp>(op) && !isTouched(op, scope)
                ? nameLinalgOp(
                      op, scope,
                      [&](OperationName name) { return mayMove(name); },
                      attributes)
                : nullptr) {
      op = named;
      changed = true;
    }
    changed |= splitBatch(
        op, scope,
        mayMove({linalg::MatmulOp::getOperationName(), body->getContext()}));
  }
  return changed;
}

/// Whether the ops of `instance` are never rewritten.
static bool isLeftAlone(const Instance &instance) {
  Operation *body = instance.body;
  return !body || body != instance.source || !instance.hardware ||
         instance.guarded || instance.isResolved() ||
         isa<IntrinsicOp, ModuleOp>(body) ||
         body->hasAttr(KinDialect::kLiteralAttrName) ||
         body->hasAttr(KinDialect::kPatternAttrName);
}

bool Speller::run() {
  findCallers();
  bool changed = false;
  // What a round rewrites may reach more overloads, whose bodies come next.
  DenseSet<std::pair<Operation *, const HardwareNode *>> done;
  for (bool isChanging = true; isChanging; changed |= isChanging) {
    for (Instance *root : graph.getRoots())
      graph.explore(*root);
    llvm::MapVector<Operation *, SpellingScope> scopes;
    for (const Instance *instance : graph.getExplored()) {
      if (isLeftAlone(*instance) ||
          !done.insert({instance->body, instance->hardware}).second)
        continue;
      SpellingScope &scope =
          scopes.insert({instance->body, {selector, program}}).first->second;
      scope.nodes.push_back(instance->hardware);
      if (selector.isWithin(*instance->hardware, graph.getHardware()))
        scope.target = options.target;
      scope.overload = dyn_cast<Overload>(instance->body);
      scope.callers = callers.lookup(instance->body);
      scope.explain = options.explain;
    }
    graph.clear();
    isChanging = false;
    for (const auto &[body, scope] : scopes)
      isChanging |= rewrite(body, scope);
  }
  return changed;
}

bool kin::rewriteSpellings(InstanceGraph &graph,
                           const SpellingOptions &options) {
  Speller speller{graph, options};
  llvm::erase_if(speller.patterns, [&](func::FuncOp pattern) {
    Operation *last = pattern.front().getTerminator()->getPrevNode();
    return !options.onlyDialect.empty() &&
           last->getName().getDialectNamespace() != options.onlyDialect;
  });
  if (speller.patterns.empty() && !options.onlyDialect.empty())
    return false;
  if (speller.patterns.empty() &&
      llvm::none_of(graph.getSelector().getOverloadedOps(),
                    [](OperationName name) {
                      return name.hasInterface<linalg::LinalgOp>();
                    }))
    return false;
  return speller.run();
}
