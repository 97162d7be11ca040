add_kin_library(KinBackendPasses
  CompileGPU.cpp
  LowerDevices.cpp

  LINK_LIBS KinCache KinCodegen
)
