//===- CallChains.cpp - Keeps LLVM's inliner linear -----------------------===//
//
// LLVM inlines from the leaves, and at each link simplifies all that it has
// gathered, so its time grows with the square of a chain's length. In a chain
// in which f1 calls f2 and so on to f200, this keeps f137, f73 and f9 as calls.
//
//===----------------------------------------------------------------------===//

#include "LLVMIR/Modules.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

/// Far deeper than the layers of abstraction that a program expects to be free.
static constexpr unsigned kLongestChain = 64;

/// A call, and a test of its status.
static constexpr size_t kMaxWrapperBlocks = 3;

void kin::cutCallChains(Module &module) {
  CallGraph graph(module);
  DenseMap<const CallGraphNode *, unsigned> lengths;
  // Callees come before their callers.
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    for (const CallGraphNode *node : *component) {
      Function *function = node->getFunction();
      if (!function || function->isDeclaration())
        continue;
      unsigned length = 1;
      for (const auto &[call, callee] : *node)
        length = std::max(length, lengths.lookup(callee) + 1);
      if (length < kLongestChain ||
          function->hasFnAttribute(Attribute::AlwaysInline))
        lengths[node] = length;
      else
        function->addFnAttr(Attribute::NoInline);
    }
  }
}

void kin::inlineIntoWrappers(Module &module) {
  for (Function &function : module) {
    auto *call = function.hasOneUse() ? dyn_cast<CallInst>(function.user_back())
                                      : nullptr;
    if (call && call->getCalledFunction() == &function &&
        function.hasLocalLinkage() &&
        !function.hasFnAttribute(Attribute::NoInline) && !call->isNoInline() &&
        call->getFunction()->size() <= kMaxWrapperBlocks &&
        call->getFunction()->getFnAttribute("target-cpu") ==
            function.getFnAttribute("target-cpu") &&
        call->getFunction()->getFnAttribute("target-features") ==
            function.getFnAttribute("target-features"))
      function.addFnAttr(Attribute::AlwaysInline);
  }
}
