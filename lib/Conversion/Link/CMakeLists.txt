add_kin_library(KinLinkedCalls
  CFunction.cpp
  LowerLinkedCalls.cpp

  LINK_LIBS KinCodegen
)
