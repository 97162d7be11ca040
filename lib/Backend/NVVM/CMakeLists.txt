add_kin_component(Backend
  Atomics.cpp
  JitLink.cpp
  LegacyIR.cpp
  LegacyOps.cpp
  Lowering.cpp
  NVVMBackend.cpp
  Serialize.cpp
  Toolkit.cpp

  LINK_LIBS KinBackendCommon ${CMAKE_DL_LIBS}
)

# Where tools/dev installs NVIDIA's wheels.
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS "KIN_BUILD_PYTHON=\"${PROJECT_BINARY_DIR}/venv\"")
