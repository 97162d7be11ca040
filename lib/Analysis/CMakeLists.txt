add_kin_library(KinAnalysis
  Access.cpp
  Cost.cpp
  Uniformity.cpp
  Views.cpp

  LINK_LIBS KinDialect
)
