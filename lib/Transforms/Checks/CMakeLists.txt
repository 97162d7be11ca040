add_kin_library(KinChecks
  InsertChecks.cpp

  LINK_LIBS KinCodegen
)
