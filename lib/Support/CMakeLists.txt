add_kin_library(KinSupport
  OutputFiles.cpp
  Tool.cpp
  Writing.cpp

  LINK_LIBS ${CMAKE_DL_LIBS}
)
