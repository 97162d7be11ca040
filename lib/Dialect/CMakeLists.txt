add_kin_library(KinDialect
  ArrayOps.cpp
  AtomicOps.cpp
  Bufferization.cpp
  Callee.cpp
  Combiner.cpp
  ConstantOp.cpp
  ControlFlow.cpp
  Descriptors.cpp
  GroupOps.cpp
  Guards.cpp
  KernelOps.cpp
  KinAttributes.cpp
  KinDialect.cpp
  KinOps.cpp
  KinTypes.cpp
  Link.cpp
  MapOps.cpp
  ModuleHardware.cpp
  OverloadOps.cpp
  Syntax.cpp

  LINK_LIBS KinHardware
)

add_subdirectory(CPU)
