add_kin_library(KinTransfers
  Copies.cpp
  InsertTransfers.cpp
  Mirror.cpp
  SharedArrays.cpp
  Stays.cpp

  LINK_LIBS KinCodegen
)
