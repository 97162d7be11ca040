add_kin_library(KinToolkit CUDA.cpp ROCm.cpp LINK_LIBS KinSupport)

# Where tools/dev installs NVIDIA's wheels.
set_source_files_properties(CUDA.cpp PROPERTIES
  COMPILE_DEFINITIONS "KIN_BUILD_PYTHON=\"${PROJECT_BINARY_DIR}/venv\"")
set_source_files_properties(ROCm.cpp PROPERTIES COMPILE_DEFINITIONS
  "KIN_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";KIN_MULTIARCH=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
