//===- Captures.h - Regions, and the values that they use -------*- C++ -*-===//

#ifndef KIN_CODEGEN_CAPTURES_H
#define KIN_CODEGEN_CAPTURES_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// The values of each of `lists` in turn.
Values concatValues(auto &&...lists) {
  Values all;
  (llvm::append_range(all, ValueRange(lists)), ...);
  return all;
}

/// Gives `region` a block, and moves `b` into it.
Block &addBlock(Emitter &b, Region &region, TypeRange arguments);

/// The values that `regions` use from outside, each once.
Values getCapturedValues(MutableArrayRef<Region> regions);

/// The operands of `op`, and then the values that its regions capture.
Values getInputs(Operation *op);

/// Emits an error unless each input of `op` can be passed to another thread.
LogicalResult verifyInputsFitInMemory(Operation *op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_CAPTURES_H
