add_kin_library(KinToLLVM
  ExpandForHost.cpp
  Failures.cpp
  HostToLLVM.cpp

  LINK_LIBS KinConversionCommon
)
