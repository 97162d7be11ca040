# Each test is a C program that exits with zero. It is built three times:
# against the runtime itself, and against copies built with sanitizers.

file(GLOB programs CONFIGURE_DEPENDS */*.c)

set(tsan_flags -fsanitize=thread)
set(asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)

add_custom_target(kin-runtime-tests DEPENDS KinRuntimeShared)
add_dependencies(kin-test-depends kin-runtime-tests)

foreach(variant plain tsan asan)
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/${variant})
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${directory})
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${directory})
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${directory})

  set(runtime KinRuntime)
  if(NOT variant STREQUAL "plain")
    # Each source has one entry already.
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
    set(runtime KinRuntime-${variant})
    kin_runtime_library(${runtime} STATIC)
    target_compile_definitions(${runtime} INTERFACE KIN_SANITIZED)
    target_compile_options(${runtime} PUBLIC ${${variant}_flags} -O1 -g1)
    target_link_options(${runtime} PUBLIC ${${variant}_flags})
  endif()

  foreach(source ${programs})
    cmake_path(GET source STEM program)
    set(target runtime-${program}-${variant})
    add_executable(${target} ${source})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${program})
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
    target_link_libraries(${target} PRIVATE ${runtime} m ${CMAKE_DL_LIBS})
    add_dependencies(kin-runtime-tests ${target})
  endforeach()
  target_link_options(runtime-process-${variant} PRIVATE
    LINKER:--wrap=pthread_create)

  set(target runtime-embedded-${variant})
  add_library(${target} MODULE Threads/Inputs/embedded.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME embedded PREFIX "")
  target_link_libraries(${target} PRIVATE ${runtime})
  add_dependencies(kin-runtime-tests ${target})
endforeach()
