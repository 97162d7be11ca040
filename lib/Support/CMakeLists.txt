add_kin_library(KinSupport
  OutputFiles.cpp
  Writing.cpp
)
