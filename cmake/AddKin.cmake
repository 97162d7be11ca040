# Compiler settings, and the functions that declare Kin's libraries and tools.

include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM
  ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

add_compile_options(-Wall -Wextra -Wno-unused-parameter
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
if(KIN_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()
# -O3 makes the compiler slower to build and no faster to run.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(LinkUpstream)

# Only C++: the runtime is embedded in what kin-compile writes, and test/Runtime
# has sanitized copies of it.
if(KIN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
  foreach(flag ${sanitizers} -fno-sanitize-recover=all -fsanitize=fuzzer-no-link)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:${flag}>)
  endforeach()
  target_link_options(KinUpstream INTERFACE ${sanitizers})
endif()

# Parsing upstream's headers is nine tenths of the cost of compiling a pass.
add_library(KinPCH OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_precompile_headers(KinPCH PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Without a timestamp, ccache can reuse the header.
  target_compile_options(KinPCH PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endif()

# Everything that TableGen generates. Each library waits for it.
add_custom_target(kin-headers)
# The generated reference pages, in build/docs.
add_custom_target(kin-doc)

# kin_tablegen(<file.td> <output> <generator and flags> [<output> ...])
function(kin_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  set(pairs ${ARGN})
  while(pairs)
    list(POP_FRONT pairs output flags)
    separate_arguments(flags)
    mlir_tablegen(${output} ${flags})
  endwhile()
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  get_filename_component(stem ${source} NAME_WE)
  add_public_tablegen_target(Kin${folder}${stem}IncGen)
  add_dependencies(kin-headers Kin${folder}${stem}IncGen)
endfunction()

set(KIN_LIB_DIR ${PROJECT_SOURCE_DIR}/lib)

# add_kin_library(<name> [SHARED] <sources>... [LINK_LIBS <libraries>...])
# Private headers are included by their path from lib/.
function(add_kin_library name)
  cmake_parse_arguments(ARG "SHARED" "" "LINK_LIBS" ${ARGN})
  if(ARG_SHARED)
    add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
    # A definition that the precompiled header lacks would make it unusable.
    set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "")
  else()
    add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  endif()
  add_dependencies(${name} kin-headers)
  target_include_directories(${name} PRIVATE ${KIN_LIB_DIR})
  target_precompile_headers(${name} REUSE_FROM KinPCH)
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} KinUpstream)
  cmake_path(IS_PREFIX KIN_LIB_DIR ${CMAKE_CURRENT_SOURCE_DIR} is_installed)
  if(is_installed)
    set_property(GLOBAL APPEND PROPERTY KIN_LIBRARIES ${name})
  endif()
endfunction()

# add_kin_folders() adds each folder here that has a CMakeLists.txt.
function(add_kin_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# add_kin_component(<kind> <sources>... [LINK_LIBS <libraries>...])
# Declares the library Kin<Folder><kind>, which defines the function
# register<Folder><kind>(DialectRegistry &) for registerKin to call. The kind is
# Backend, for a back end of the GPU dialect whose name is the folder's in lower
# case, or Library.
function(add_kin_component kind)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  add_kin_library(Kin${folder}${kind} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY KIN_${kind}_FOLDERS ${folder})
endfunction()

# add_kin_tool(<name> <sources>... [LINK_LIBS <libraries>...])
function(add_kin_tool name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  add_dependencies(${name} kin-headers)
  target_link_libraries(${name} PRIVATE ${ARG_LINK_LIBS})
  # The precompiled header is built as -fPIC, and CMake would add -fPIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  target_precompile_headers(${name} REUSE_FROM KinPCH)
endfunction()

# add_kin_doc(<file.td> <page> <generator and flags>...) makes docs/<page>.md.
function(add_kin_doc source page)
  set(LLVM_TARGET_DEFINITIONS ${source})
  mlir_tablegen(${page}.md ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/docs/${page}.md)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E copy ${page}.md ${output}
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${page}.md)
  add_custom_target(kin-doc-${page} DEPENDS ${output})
  add_dependencies(kin-doc kin-doc-${page})
endfunction()
