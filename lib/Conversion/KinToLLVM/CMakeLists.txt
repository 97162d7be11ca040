add_kin_library(KinToLLVM
  AddLineTables.cpp
  DeviceSymbols.cpp
  ExpandForHost.cpp
  HostFailures.cpp
  HostToLLVM.cpp
  InsertPolls.cpp
  InsertTimers.cpp
  LLVMFunctions.cpp
  LowerDeviceCalls.cpp
  StackChecks.cpp
  UseArena.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinLLVMCommon
)
