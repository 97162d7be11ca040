add_kin_library(KinHardwareTransforms
  AssignHardware.cpp

  LINK_LIBS KinCodegen
)
