add_kin_library(KinTransfers
  ArrayFlow.cpp
  Copies.cpp
  DeviceArguments.cpp
  DeviceBuffer.cpp
  InsertTransfers.cpp
  LiveRanges.cpp
  Residents.cpp
  SharedDownloads.cpp

  LINK_LIBS KinMapRules
)
