add_kin_library(KinHostBackend
  HostBackend.cpp

  LINK_LIBS KinBackend
)
