add_kin_library(KinSource
  Source.cpp
)
