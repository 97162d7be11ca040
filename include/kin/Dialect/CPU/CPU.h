//===- CPU.h - The kin_cpu dialect ------------------------------*- C++ -*-===//

#ifndef KIN_DIALECT_CPU_CPU_H
#define KIN_DIALECT_CPU_CPU_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "kin/Dialect/CPU/CPUDialect.h.inc"

#define GET_OP_CLASSES
#include "kin/Dialect/CPU/CPUOps.h.inc"

#endif // KIN_DIALECT_CPU_CPU_H
