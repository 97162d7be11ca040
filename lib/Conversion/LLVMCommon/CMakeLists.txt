add_kin_library(KinLLVMCommon
  ToLLVM.cpp

  LINK_LIBS KinCorrections
)
