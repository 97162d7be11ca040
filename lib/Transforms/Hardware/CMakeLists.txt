add_kin_library(KinHardwareTransforms
  AssignHardware.cpp
  OutlinePlaced.cpp

  LINK_LIBS KinCodegen
)
