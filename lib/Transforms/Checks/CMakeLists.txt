add_kin_library(KinChecks
  BoundsChecks.cpp
  ExpandIndices.cpp
  InsertChecks.cpp
  ViewChecks.cpp

  LINK_LIBS KinCodegen
)
