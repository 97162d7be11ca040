add_kin_library(KinToLLVM
  ExpandForHost.cpp
  Failures.cpp
  HostToLLVM.cpp
  SignedStrides.cpp

  LINK_LIBS KinConversionCommon
)
