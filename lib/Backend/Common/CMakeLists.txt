add_kin_library(KinBackendCommon
  DeviceCode.cpp
  Stages.cpp
  Tool.cpp

  LINK_LIBS KinBackend KinGPUToLLVM
)
