# The runtime is plain C and links no LLVM, so that compiled code can embed it.

# kin_runtime_library(<name> STATIC|SHARED)
# The tests call it too, to build the runtime with sanitizers.
function(kin_runtime_library name kind)
  set(sources
    ArrayRead.c
    Call.c
    Kernels.c
    Map.c
    MapNest.c
    MapRun.c
    Memory.c
    Overlap.c
    Pack.c
    Parallel.c
    Pool.c
    Quota.c
    ThreadCount.c)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  add_library(${name} ${kind} ${sources})
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  # Two copies of the runtime in one process must not call into each other.
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  if(kind STREQUAL SHARED)
    target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
  endif()
  target_link_libraries(${name} PUBLIC pthread)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # For <fenv.h>.
    target_link_libraries(${name} PUBLIC m)
  endif()
endfunction()

kin_runtime_library(KinRuntime STATIC)
kin_runtime_library(KinRuntimeShared SHARED)
set_target_properties(KinRuntimeShared PROPERTIES OUTPUT_NAME KinRuntime)
