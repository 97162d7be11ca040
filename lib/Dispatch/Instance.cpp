//===- Instance.cpp - Chains and cycles of calls --------------------------===//

#include "Dispatch/Instance.h"
#include "Dispatch/Naming.h"

using namespace mlir;
using namespace mlir::kin;

/// A longer chain of calls is shown without its middle.
static constexpr unsigned kMaxCallsShown = 12;

std::string kin::formatInstance(const Instance &instance) {
  std::string name = instance.callee
                         ? describeCallee(instance.callee)
                         : concat("'", instance.source->getName(), "'");
  return instance.hardware ? concat(name, " on ", instance.hardware->getName())
                           : name;
}

void kin::addCallChain(Report &report, const Instance &instance,
                       bool showTypes) {
  auto addCall = [&](const Instance &callee) {
    std::string text = "in " + formatInstance(callee);
    if (showTypes && callee.match && !callee.match->bindings.empty())
      text += " with " + formatBindings(callee.match->bindings);
    report.addNote(callee.call,
                   text + ", called from " + formatInstance(*callee.caller));
  };
  const Instance *link = &instance;
  // The test of a guard is part of its caller.
  while (link->kind == Instance::Kind::Guarded)
    link = link->caller;
  for (unsigned shown = 0; link->caller && shown < kMaxCallsShown; ++shown) {
    if (link->caller->kind != Instance::Kind::Guarded)
      addCall(*link);
    link = link->caller;
  }
  if (link->depth > 1)
    report.addNote(link->call, "(", link->depth - 1,
                   " more calls are not shown)");
  if (link->caller)
    addCall(*link->outermostCallee);
}

namespace {
struct PathEdge {
  const Instance *from;
  const Edge *edge;
};
} // namespace

/// The shortest way from `first`'s target back to where it starts.
static SmallVector<PathEdge> findCycle(PathEdge first) {
  DenseMap<const Instance *, PathEdge> predecessors = {
      {first.edge->target, first}};
  SmallVector<const Instance *> queue = {first.edge->target};
  for (size_t next = 0; !predecessors.contains(first.from); ++next)
    for (const Edge &edge : queue[next]->edges)
      if (edge.target && edge.target->component == first.from->component &&
          predecessors.try_emplace(edge.target, PathEdge{queue[next], &edge})
              .second)
        queue.push_back(edge.target);

  SmallVector<PathEdge> cycle = {predecessors.at(first.from)};
  while (cycle.back().edge != first.edge)
    cycle.push_back(predecessors.at(cycle.back().from));
  std::reverse(cycle.begin(), cycle.end());
  return cycle;
}

static Report describeCycle(ArrayRef<PathEdge> cycle) {
  const Edge &plain = *cycle.front().edge;
  Report report(plain.site->op->getLoc(), "");
  std::string chain = describeCallee(plain.call.callee);
  for (auto [from, edge] : cycle.drop_front().take_front(kMaxCallsShown)) {
    chain += " -> " + describeCallee(edge->target->callee);
    report.addNote(edge->site ? edge->site->op->getLoc() : from->getLoc(),
                   formatInstance(*from), " uses ",
                   formatInstance(*edge->target));
  }
  if (cycle.size() > kMaxCallsShown + 1)
    chain += " -> ...";
  report.message = concat(
      formatCalleeAndTypes(plain.call), " on ", plain.call.hardware->getName(),
      " closes a cycle: ", chain, " -> ", describeCallee(plain.call.callee));
  report.addNote(plain.target->getLoc(),
                 "the op resolves to this overload; mark the op 'kin.literal', "
                 "or write 'kin.dispatch' if the recursion is meant");
  return report;
}

void kin::checkCycles(ArrayRef<Instance *> component) {
  // The last one is where a reader, following the calls, would see it close.
  for (Instance *instance : llvm::reverse(component))
    for (Edge &edge : instance->edges)
      if (edge.site && edge.site->kind == Site::Kind::PlainOp && !edge.isNext &&
          edge.target && edge.target->component == instance->component) {
        edge.error = std::make_unique<Report>(
            describeCycle(findCycle({instance, &edge})));
        return;
      }
}
