# Each test is a C program that exits with zero. It is built three times:
# against the runtime itself, and against copies built with sanitizers.

set(programs
  random-maps)

set(tsan_flags -fsanitize=thread)
set(asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)

add_custom_target(kin-runtime-tests DEPENDS KinRuntimeShared)
add_dependencies(kin-test-depends kin-runtime-tests)

foreach(variant plain tsan asan)
  set(runtime KinRuntime)
  if(NOT variant STREQUAL plain)
    set(runtime KinRuntime-${variant})
    kin_runtime_library(${runtime} STATIC)
    set_target_properties(${runtime} PROPERTIES
      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${variant}
      EXPORT_COMPILE_COMMANDS OFF)
    target_compile_definitions(${runtime} INTERFACE KIN_SANITIZED)
    target_compile_options(${runtime} PUBLIC ${${variant}_flags} -O1 -g1)
    target_link_options(${runtime} PUBLIC ${${variant}_flags})
  endif()

  foreach(program ${programs})
    set(target runtime-${program}-${variant})
    add_executable(${target} ${program}.c)
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${program}
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${variant})
    if(NOT variant STREQUAL plain)
      set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
    target_link_libraries(${target} PRIVATE ${runtime} m ${CMAKE_DL_LIBS})
    add_dependencies(kin-runtime-tests ${target})
  endforeach()
endforeach()
