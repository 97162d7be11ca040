add_kin_library(KinLinkedCalls
  LowerLinkedCalls.cpp

  LINK_LIBS KinConversionCommon
)
