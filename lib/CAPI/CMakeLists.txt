add_kin_library(KinCAPI SHARED
  Diagnostics.cpp
  Dialect.cpp
  Dispatch.cpp
  Execution.cpp
  Hardware.cpp
  Memory.cpp
  Passes.cpp
)
target_link_libraries(KinCAPI PRIVATE KinExecution KinRegistration)

# Upstream's C API comes only as archives, so this library carries it. Naming the
# target, and not its file, could bring in a second copy of MLIR's core.
target_link_options(KinCAPI PRIVATE
  LINKER:--whole-archive,$<TARGET_FILE:MLIRCAPIIR>,--no-whole-archive
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map
  LINKER:-Bsymbolic-functions)
