//===- CallChains.cpp - Keeps LLVM's inliner linear -----------------------===//

#include "LLVMIR/CallChains.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace mlir;
using llvm::CallGraphNode;

/// Far deeper than the layers of abstraction that a program expects to be free.
static constexpr unsigned kLongestChain = 64;

void kin::cutCallChains(llvm::Module &module) {
  llvm::CallGraph graph(module);
  llvm::DenseMap<const CallGraphNode *, unsigned> lengths;
  // Callees come before their callers.
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    for (const CallGraphNode *node : *component) {
      llvm::Function *function = node->getFunction();
      if (!function || function->isDeclaration())
        continue;
      unsigned length = 1;
      for (const auto &[call, callee] : *node)
        length = std::max(length, lengths.lookup(callee) + 1);
      if (length < kLongestChain ||
          function->hasFnAttribute(llvm::Attribute::AlwaysInline))
        lengths[node] = length;
      else
        function->addFnAttr(llvm::Attribute::NoInline);
    }
  }
}
