cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES C CXX)
find_package(Kin 0.1 REQUIRED)

add_executable(resolve resolve.cpp)
target_link_libraries(resolve PRIVATE Kin::Transforms)

add_executable(parent parent.c)
target_link_libraries(parent PRIVATE Kin::CAPI)

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE Kin::Transforms)

# Another dialect's TableGen can include Kin's.
add_custom_target(tables ALL
  COMMAND mlir-tblgen -gen-op-doc -I${KIN_INCLUDE_DIRS} -I${LLVM_INCLUDE_DIRS}
    ${KIN_INCLUDE_DIRS}/kin/Dialect/KinOps.td -o ops.md)
