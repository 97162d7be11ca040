//===- Descriptors.h - Answers queries, and erases descriptors --*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DISPATCH_DESCRIPTORS_H
#define KIN_TRANSFORMS_DISPATCH_DESCRIPTORS_H

#include "kin/Dialect/ModuleHardware.h"

namespace mlir::kin {

/// Whether `module` has a descriptor anywhere but in a nested module.
bool hasDescriptors(ModuleOp module);

/// Replaces each `kin.query` in the resolved `module` with constants. Then
/// erases each descriptor, and its place in every signature, or emits an error.
///
/// Overloads that are kept may yet call any function with a descriptor. So
/// `keepOverloads` erases none, and answers only in resolved functions.
LogicalResult resolveDescriptors(ModuleOp module,
                                 const ModuleHardware &hardware,
                                 bool keepOverloads);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DISPATCH_DESCRIPTORS_H
