//===- LoweringPasses.h - Transforms after dispatch -------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_LOWERINGPASSES_H
#define KIN_TRANSFORMS_LOWERINGPASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::kin {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kin/Transforms/LoweringPasses.h.inc"

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_LOWERINGPASSES_H
