//===- Loops.h - Vectorizes kin_cpu.simd ------------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_LOOPS_H
#define KIN_TRANSFORMS_VECTORIZE_LOOPS_H

#include "Transforms/Vectorize/VectorPlan.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {

/// Emits `op` before it, as vector loops for `cpu` or else as scalar ones.
void vectorizeLoop(cpu::SimdOp op, const HardwareNode &cpu, ReportFn report);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_LOOPS_H
