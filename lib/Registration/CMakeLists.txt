add_kin_library(KinRegistration
  Registration.cpp

  LINK_LIBS
  KinDPU
  KinHostBackend
  KinPipelines
)
