add_kin_library(KinSource
  Hazards.cpp
  Nesting.cpp
  Source.cpp
)
