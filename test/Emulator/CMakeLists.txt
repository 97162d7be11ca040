# The stand-ins for NVIDIA's and AMD's drivers, over the test device.

# Programs with no sanitizer load them too.
add_compile_options(-fno-sanitize=all -fvisibility=hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

add_library(KinEmulator STATIC
  Accesses.cpp
  Card.cpp
  Control.cpp
  Floats.cpp
  Format.cpp
  Integers.cpp
  Intrinsics.cpp
  Item.cpp
  Parser.cpp
  Scheduler.cpp
  Statement.cpp)
target_compile_options(KinEmulator PRIVATE -frounding-math)
target_include_directories(KinEmulator PUBLIC ${KIN_LIB_DIR})
find_library(KIN_MPFR mpfr REQUIRED)
target_link_libraries(KinEmulator PUBLIC LLVM ${KIN_MPFR})

# Without a vendor's header, the tests that need its stand-in say so.
if(KIN_TEST_CUDA)
  add_library(KinFakeCUDA MODULE CUDA.cpp)
  target_include_directories(KinFakeCUDA SYSTEM PRIVATE ${KIN_TEST_CUDA}/include)
  set_target_properties(KinFakeCUDA PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
  target_link_libraries(KinFakeCUDA PRIVATE KinEmulator)
  add_dependencies(kin-test-depends KinFakeCUDA)
endif()

find_path(KIN_TEST_HIP hip/hip_runtime_api.h PATHS /opt/rocm/include)
if(KIN_TEST_HIP)
  add_library(KinFakeHIP MODULE AMDGPU.cpp HIP.cpp)
  target_include_directories(KinFakeHIP SYSTEM PRIVATE ${KIN_TEST_HIP})
  target_compile_definitions(KinFakeHIP PRIVATE __HIP_PLATFORM_AMD__)
  set_target_properties(KinFakeHIP PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7)
  target_link_libraries(KinFakeHIP PRIVATE KinEmulator)
  add_dependencies(kin-test-depends KinFakeHIP)
endif()
