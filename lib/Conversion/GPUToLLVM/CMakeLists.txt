add_kin_library(KinGPUToLLVM
  AddressSpaces.cpp
  ComplexAccesses.cpp
  DeviceToLLVM.cpp
  ExpandForDevice.cpp
  ExternalCalls.cpp
  GPUToLLVM.cpp
  Math.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinLinkedCalls KinLLVMCommon
)
