add_kin_library(KinPrepare
  AssignHardware.cpp
  EraseDevices.cpp
  ExpandIndex.cpp
  ExpandLinalg.cpp
  ExpandToLoops.cpp
  InsertChecks.cpp

  LINK_LIBS KinConversionCommon
)
