add_kin_library(KinLLVMCommon
  Booleans.cpp
  ToLLVM.cpp

  LINK_LIBS KinCorrections
)
