add_kin_library(KinToGPU
  Collectives.cpp
  DeviceFailures.cpp
  DeviceModule.cpp
  EarlyExit.cpp
  Grid.cpp
  GroupMemory.cpp
  LaunchCall.cpp
  LaunchLoop.cpp
  LaunchMap.cpp
  LaunchReduce.cpp
  Launcher.cpp
  MapNest.cpp
  OutlineGPU.cpp
  OutlineKernel.cpp
  Parts.cpp
  SerialLoops.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinLLVMCommon KinMapRules
)
