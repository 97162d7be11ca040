add_kin_library(KinSource
  Nesting.cpp
  Source.cpp
)
