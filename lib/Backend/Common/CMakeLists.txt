add_kin_library(KinBackendCommon
  DeviceCode.cpp
  Stages.cpp

  LINK_LIBS KinBackend KinGPUToLLVM KinLLVMIR KinSupport
)
