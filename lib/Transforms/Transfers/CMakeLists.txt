add_kin_library(KinTransfers
  Copies.cpp
  DeviceBuffer.cpp
  InsertTransfers.cpp
  LiveRanges.cpp
  Residents.cpp
  SharedDownloads.cpp

  LINK_LIBS KinMapRules
)
