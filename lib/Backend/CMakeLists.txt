add_kin_library(KinBackend
  Backend.cpp
  GPUBackend.cpp

  LINK_LIBS KinDialect
)

add_kin_folders()
