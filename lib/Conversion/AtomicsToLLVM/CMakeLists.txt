add_kin_library(KinAtomicsToLLVM
  AtomicsToLLVM.cpp

  LINK_LIBS KinCodegen
)
