add_kin_component(Backend
  ROCDLBackend.cpp
  Serialize.cpp
  Toolkit.cpp

  LINK_LIBS KinBackendCommon
)

set_source_files_properties(Toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "KIN_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";KIN_MULTIARCH=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
