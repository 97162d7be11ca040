add_kin_library(KinAnalysis
  ArrayAccesses.cpp
  Cost.cpp
  MayFail.cpp
  Uniformity.cpp
  ViewSources.cpp

  LINK_LIBS KinCPUDialect KinDialect
)
