# A library depends only on those above it, which this checks.
set(check ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/layers.stamp)
add_custom_command(OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSTAMP=${stamp} -P ${check}
  DEPENDS ${check}
  DEPFILE ${stamp}.d
  COMMENT "Checking the layers"
  VERBATIM)
add_custom_target(kin-layers ALL DEPENDS ${stamp})

add_subdirectory(Support)
add_subdirectory(Toolkit)
add_subdirectory(LLVMIR)
add_subdirectory(Runtime)
add_subdirectory(Source)
add_subdirectory(Hardware)
add_subdirectory(Dialect)
add_subdirectory(Cache)
add_subdirectory(Dispatch)
add_subdirectory(Analysis)
add_subdirectory(Codegen)
add_subdirectory(Corrections)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(Backend)
add_subdirectory(Library)
add_subdirectory(Target/DPU)
add_subdirectory(Pipelines)
add_subdirectory(Registration)
add_subdirectory(Execution)
add_subdirectory(CAPI)
