add_kin_library(KinHardware
  Builtin.cpp
  HardwareTree.cpp
  Machine.cpp
)
