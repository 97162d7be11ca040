add_kin_library(KinBackendCommon
  CallChains.cpp
  DeviceCode.cpp
  DivisionRuns.cpp
  Stages.cpp
  Tool.cpp

  LINK_LIBS KinBackend KinGPUToLLVM KinSupport
)

# What the drivers share is part of the runtime, as they are.
set(shared_by_drivers ${CMAKE_CURRENT_SOURCE_DIR}/Stream.c)
set_property(GLOBAL APPEND PROPERTY KIN_DRIVER_SOURCES ${shared_by_drivers})
target_sources(KinRuntime PRIVATE ${shared_by_drivers})
target_sources(KinRuntimeShared PRIVATE ${shared_by_drivers})
