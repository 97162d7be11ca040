cmake_minimum_required(VERSION 3.20)
project(Kin VERSION 0.1.0 LANGUAGES C CXX)

option(KIN_BUILD_TESTS "Build the tests" ON)
option(KIN_BUILD_PYTHON "Build the Python package, which needs nanobind and NumPy" OFF)
option(KIN_BUILD_BUNDLE "Build what a self-contained wheel holds, which needs LLD's archives" OFF)
option(KIN_ENABLE_ASSERTIONS "Keep assertions in every build type" ON)
option(KIN_SANITIZE "Build the compiler with ASan, UBSan and libFuzzer's coverage" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(GNUInstallDirs)
# MLIR is rarely on the loader's path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "Kin needs MLIR 22, but ${MLIR_DIR} is ${LLVM_PACKAGE_VERSION}; set MLIR_DIR")
endif()

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddKin)

add_subdirectory(include/kin)
add_subdirectory(lib)
add_subdirectory(tools)
if(KIN_BUILD_PYTHON)
  add_subdirectory(python-bindings)
endif()
include(InstallKin)
if(KIN_BUILD_TESTS)
  add_subdirectory(test)
endif()
