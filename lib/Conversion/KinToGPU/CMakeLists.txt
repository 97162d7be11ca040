add_kin_library(KinToGPU
  OutlineGPU.cpp

  LINK_LIBS KinConversionCommon
)
