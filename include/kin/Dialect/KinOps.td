//===- KinOps.td - Every op of the dialect -----------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KINOPS_TD
#define KIN_DIALECT_KINOPS_TD

include "kin/Dialect/KinTypes.td"
include "kin/Dialect/DispatchOps.td"
include "kin/Dialect/MapOps.td"
include "kin/Dialect/ArrayOps.td"
include "kin/Dialect/KernelOps.td"
include "kin/Dialect/GroupOps.td"
include "kin/Dialect/AtomicOps.td"
include "kin/Dialect/DescriptorOps.td"
include "kin/Dialect/CheckOps.td"
include "kin/Dialect/ComplexOps.td"

#endif // KIN_DIALECT_KINOPS_TD
