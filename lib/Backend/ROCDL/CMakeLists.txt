add_kin_component(Backend
  ROCDLBackend.cpp
  Serialize.cpp

  LINK_LIBS KinBackendCommon KinToolkit
)
