add_kin_library(KinHardwareTransforms
  AssignHardware.cpp
  EraseDevices.cpp

  LINK_LIBS KinCodegen
)
