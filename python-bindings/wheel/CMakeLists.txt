# With KIN_PREBUILT set, pip configures this in place of the whole project. It compiles
# nothing, and takes the wheel's libraries from that build directory.

cmake_minimum_required(VERSION 3.20)
project(KinPrebuilt NONE)

set(build "$ENV{KIN_PREBUILT}")
set(extension "${build}/python/kin/_kin.${SKBUILD_SOABI}.so")
if(NOT IS_ABSOLUTE "${build}" OR NOT EXISTS "${extension}")
  message(FATAL_ERROR
    "KIN_PREBUILT must be the absolute path of a build directory that has the "
    "extension for this Python, but there is no ${extension}")
endif()
install(SCRIPT "${build}/python-bindings/cmake_install.cmake" COMPONENT python)
