add_kin_library(KinMapRules
  MapRules.cpp
  Overlap.cpp

  LINK_LIBS KinCodegen
)
