add_kin_library(KinAnalysis
  Cost.cpp
  Uniformity.cpp

  LINK_LIBS KinDialect
)
