add_kin_component(Backend
  ROCDLBackend.cpp

  LINK_LIBS KinBackendCommon KinToolkit
)
