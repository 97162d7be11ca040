add_kin_component(Backend
  Legalize/Aggregates.cpp
  Legalize/Atomics.cpp
  Legalize/Functions.cpp
  Legalize/GenericPointers.cpp
  Legalize/Integers.cpp
  Legalize/Intrinsics.cpp
  Legalize/Legalize.cpp
  Legalize/Memory.cpp
  Legalize/NarrowFloats.cpp
  Legalize/Negations.cpp
  Legalize/PrivateArrays.cpp
  Legalize/Tables.cpp
  Linking.cpp
  LowerKernels.cpp
  LowerMath.cpp
  PrivateBytes.cpp
  SPIRVBackend.cpp

  LINK_LIBS KinBackendCommon
)

# Where the tools are looked for before PATH.
find_path(KIN_SPIRV_TOOLS_DIR spirv-opt PATHS ENV PATH)
set_source_files_properties(SPIRVBackend.cpp PROPERTIES COMPILE_DEFINITIONS
  "KIN_LLVM_TOOLS_DIR=\"${LLVM_TOOLS_BINARY_DIR}\";KIN_SPIRV_TOOLS_DIR=\"${KIN_SPIRV_TOOLS_DIR}\"")
