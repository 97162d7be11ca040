add_kin_library(KinAtomicsToLLVM
  AtomicsToLLVM.cpp
  AtomicsToLLVMPass.cpp

  LINK_LIBS KinCodegen
)
