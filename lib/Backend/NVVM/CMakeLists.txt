add_kin_component(Backend
  Atomics.cpp
  JitLink.cpp
  LegacyIR.cpp
  LegacyOps.cpp
  NVVMBackend.cpp
  Serialize.cpp

  LINK_LIBS KinBackendCommon KinToolkit
)
