add_kin_library(KinToLLVM
  DeviceSymbols.cpp
  ExpandForHost.cpp
  HostFailures.cpp
  HostToLLVM.cpp
  LLVMFunctions.cpp
  LowerDeviceCalls.cpp
  StackChecks.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinLLVMCommon
)
