add_kin_library(KinToLoops
  MapsToLoops.cpp
  Overlap.cpp

  LINK_LIBS KinConversionCommon
)
