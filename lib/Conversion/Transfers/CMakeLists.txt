add_kin_library(KinTransfers
  Access.cpp
  Copies.cpp
  InsertTransfers.cpp
  Mirror.cpp
  SharedArrays.cpp
  Stays.cpp
  Views.cpp

  LINK_LIBS KinConversionCommon
)
