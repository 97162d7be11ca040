# With KIN_BUNDLE set, pip configures this in place of the whole project. It compiles
# only the extension, and takes the rest from that build directory.

cmake_minimum_required(VERSION 3.20)
project(KinBundled CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(bundle "$ENV{KIN_BUNDLE}/tools/Bundle")
if(NOT IS_ABSOLUTE "$ENV{KIN_BUNDLE}" OR NOT EXISTS "${bundle}/libKinCAPI.so")
  message(FATAL_ERROR
    "KIN_BUNDLE must be the absolute path of a build with KIN_BUILD_BUNDLE, but "
    "there is no ${bundle}/libKinCAPI.so")
endif()
include("${bundle}/KinBundle.cmake")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
add_subdirectory(../../src src)

install(TARGETS KinPython DESTINATION kin COMPONENT bundle)
install(SCRIPT "${bundle}/cmake_install.cmake" COMPONENT bundle)
foreach(name kin-compile kin-opt kin-run)
  install(PROGRAMS command.py RENAME ${name} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT bundle)
endforeach()

# The terms of all that the wheel holds, as Debian and nanobind state them.
function(add_licence name file)
  install(FILES ${file} RENAME ${name}.txt
    DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT bundle)
endfunction()
add_licence(LLVM-MLIR-LLD /usr/share/doc/libmlir-22-dev/copyright)
add_licence(ROCm-Device-Libs /usr/share/doc/rocm-device-libs/copyright)
add_licence(SLEEF /usr/share/doc/libsleef3/copyright)
add_licence(SPIRV-Tools /usr/share/doc/spirv-tools/copyright)
add_licence(zstd /usr/share/doc/libzstd-dev/copyright)
add_licence(Apache-2.0 /usr/share/common-licenses/Apache-2.0)
file(GLOB nanobind "${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE")
add_licence(nanobind ${nanobind})
# nanobind's copy has its terms only in its first comment.
file(READ "${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h" header)
string(REGEX REPLACE "#ifndef.*" "" terms "${header}")
file(WRITE ${PROJECT_BINARY_DIR}/robin-map "${terms}")
add_licence(robin-map ${PROJECT_BINARY_DIR}/robin-map)
