add_executable(empty_region empty_region.c)
target_compile_definitions(empty_region PRIVATE _GNU_SOURCE)
target_link_libraries(empty_region PRIVATE KinRuntime ${CMAKE_DL_LIBS})

# Everything that run.py runs.
add_custom_target(kin-bench-depends DEPENDS empty_region kin-opt kin-run)
if(KIN_BUILD_PYTHON)
  add_dependencies(kin-bench-depends KinPython)
endif()
