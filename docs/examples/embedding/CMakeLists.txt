# cmake -B build -DCMAKE_PREFIX_PATH=/where/kin/is/installed
cmake_minimum_required(VERSION 3.20)
project(Toy LANGUAGES C CXX)

find_package(Kin REQUIRED)
find_library(BLAS NAMES cblas openblas blas REQUIRED)

add_executable(toy toy.cpp)
target_compile_definitions(toy PRIVATE "TOY_BLAS=\"${BLAS}\"")
target_link_libraries(toy PRIVATE Kin::Execution Kin::Registration)
