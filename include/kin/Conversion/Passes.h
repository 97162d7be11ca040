//===- Passes.h - Lowering passes -------------------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_PASSES_H
#define KIN_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::kin {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kin/Conversion/Passes.h.inc"

} // namespace mlir::kin

#endif // KIN_CONVERSION_PASSES_H
