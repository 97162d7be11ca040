add_kin_library(KinToLLVM
  DeviceSymbols.cpp
  ExpandForHost.cpp
  Failures.cpp
  HostToLLVM.cpp
  LowerDeviceCalls.cpp
  SignedStrides.cpp

  LINK_LIBS KinPrepare
)
