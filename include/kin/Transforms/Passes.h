//===- Passes.h - Resolve and offload ---------------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PASSES_H
#define KIN_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::kin {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kin/Transforms/Passes.h.inc"

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PASSES_H
