add_kin_library(KinDialect
  Bufferization.cpp
  Callee.cpp
  ConstantOp.cpp
  KinAttributes.cpp
  KinDialect.cpp
  KinOps.cpp
  KinTypes.cpp
  MapOps.cpp
  ModuleHardware.cpp
  OverloadOps.cpp
  Syntax.cpp

  LINK_LIBS KinHardware
)
