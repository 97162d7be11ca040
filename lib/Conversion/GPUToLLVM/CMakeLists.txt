add_kin_library(KinGPUToLLVM
  AddressSpaces.cpp
  Atomics.cpp
  ComplexAccesses.cpp
  DeviceToLLVM.cpp
  ExpandForDevice.cpp
  ExternalCalls.cpp
  GPUToLLVM.cpp
  Math.cpp

  LINK_LIBS KinComplexToReal KinToLLVM
)
