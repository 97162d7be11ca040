//===- Passes.h - Passes that change dialect --------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_PASSES_H
#define KIN_CONVERSION_PASSES_H

#include "kin/Transforms/LoweringPasses.h"

namespace mlir::kin {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kin/Conversion/Passes.h.inc"

} // namespace mlir::kin

#endif // KIN_CONVERSION_PASSES_H
