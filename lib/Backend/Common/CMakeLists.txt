add_kin_library(KinBackendCommon
  CallChains.cpp
  DeviceCode.cpp
  DivisionRuns.cpp
  Stages.cpp
  Tool.cpp

  LINK_LIBS KinBackend KinGPUToLLVM KinSupport
)
