# The runtime is plain C and links no LLVM, so that compiled code can embed it.

# Each lib/Backend/<Name>/Driver is part of it, and defines kinrt_<name>_driver.
file(GLOB driver_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/Backend/*/Driver/*.c)
set_property(GLOBAL PROPERTY KIN_DRIVER_SOURCES ${driver_sources})
list(TRANSFORM driver_sources REPLACE ".*/([^/]+)/Driver/[^/]+" "KIN_DRIVER(kinrt_\\1_driver)\n"
  OUTPUT_VARIABLE drivers)
list(REMOVE_DUPLICATES drivers)
list(JOIN drivers "" drivers)
string(TOLOWER "${drivers}" drivers)
string(REPLACE kin_driver KIN_DRIVER drivers "${drivers}")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/include/kin-c/Drivers.inc
  CONTENT "${drivers}#undef KIN_DRIVER\n")

# kin_runtime_library(<name> STATIC|SHARED)
# The tests call it too, to build the runtime with sanitizers.
function(kin_runtime_library name kind)
  set(sources
    Arrays/ArrayRead.c
    Arrays/Copy.c
    Arrays/CopyLoops.c
    Arrays/Map.c
    Arrays/MapNest.c
    Arrays/MapRun.c
    Arrays/Overlap.c
    Core/BFloat16.c
    Core/CPU.c
    Core/Call.c
    Core/Interrupt.c
    Core/Memory.c
    Core/ModuleMemory.c
    Core/Stack.c
    Core/ThreadSetting.c
    Devices/DeviceConstants.c
    Devices/DeviceCopy.c
    Devices/DeviceLaunch.c
    Devices/DeviceRecords.c
    Devices/DeviceRegistry.c
    Devices/DeviceUse.c
    Devices/Driver.c
    Devices/Stream.c
    Exports/Export.c
    Exports/ExportArrays.c
    Exports/ExportFree.c
    Threads/Parallel.c
    Threads/Pool.c
    Threads/Quota.c
    Threads/ThreadCount.c)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  get_property(drivers GLOBAL PROPERTY KIN_DRIVER_SOURCES)
  add_library(${name} ${kind} ${sources} ${drivers})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  # Two copies of the runtime in one process must not call into each other.
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  if(kind STREQUAL SHARED)
    target_compile_definitions(${name} PRIVATE KINRT_SHARED)
    target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
  endif()
  target_link_libraries(${name} PUBLIC pthread ${CMAKE_DL_LIBS})
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # For <fenv.h>.
    target_link_libraries(${name} PUBLIC m)
  endif()
endfunction()

kin_runtime_library(KinRuntime STATIC)
# kin-compile carries one for AArch64 too, if the compiler can build it here.
# The answer is not cached, since the cross headers may be installed later.
execute_process(
  COMMAND ${CMAKE_C_COMPILER} --target=aarch64-linux-gnu -fsyntax-only -include pthread.h -xc /dev/null
  RESULT_VARIABLE cannot_cross OUTPUT_QUIET ERROR_QUIET)
if(NOT cannot_cross AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  kin_runtime_library(KinRuntimeAArch64 STATIC)
  target_compile_options(KinRuntimeAArch64 PRIVATE --target=aarch64-linux-gnu)
  set_target_properties(KinRuntimeAArch64 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
kin_runtime_library(KinRuntimeShared SHARED)
set_target_properties(KinRuntimeShared PROPERTIES OUTPUT_NAME KinRuntime)
