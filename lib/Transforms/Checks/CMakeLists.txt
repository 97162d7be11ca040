add_kin_library(KinChecks
  BoundsChecks.cpp
  InsertChecks.cpp
  ViewChecks.cpp

  LINK_LIBS KinCodegen
)
