add_kin_library(KinBackend
  Backend.cpp

  LINK_LIBS KinDialect
)

add_subdirectory(Host)
