# add_kin_command(<name> <function> <library>) declares a program that only calls
# that function of the library.
function(add_kin_command name function library)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Common/Main.c.in ${name}.c @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
endfunction()

add_kin_library(KinToolProcess Common/ToolProcess.cpp Common/Tracing.cpp
  LINK_LIBS KinSupport)
add_kin_library(KinCompilerTool Common/CompilerTool.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)

add_kin_library(KinOptTool kin-opt/kin-opt.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)
add_kin_command(kin-opt kinOptMain KinOptTool)

add_kin_library(KinRunTool kin-run/kin-run.cpp LINK_LIBS KinCompilerTool)
add_kin_command(kin-run-shared kinRunMain KinRunTool)

add_kin_library(KinQuickRunTool kin-run/kin-run.cpp LINK_LIBS KinCompilerTool)
target_compile_definitions(KinQuickRunTool PRIVATE KIN_PLUGIN_HOST="kin-run-shared")
add_kin_command(kin-run kinRunMain KinQuickRunTool)
set_target_properties(kin-run PROPERTIES KIN_LINKS_ARCHIVES ON)
# At a fixed address, the program has nothing to relocate.
target_link_options(kin-run PRIVATE -no-pie)
add_dependencies(kin-run kin-run-shared)

add_kin_library(KinCompileTool kin-compile/kin-compile.cpp LINK_LIBS KinCompilerTool)
add_kin_command(kin-compile kinCompileMain KinCompileTool)

# A plugin calls the tool's own copy of Kin.
set_target_properties(kin-compile kin-opt kin-run-shared PROPERTIES ENABLE_EXPORTS ON)

add_kin_tool(kin-lsp-server kin-lsp-server/kin-lsp-server.cpp LINK_LIBS KinRegistration)
target_include_directories(kin-lsp-server PRIVATE ${KIN_LIB_DIR})

add_library(KinPlugin MODULE kin-plugin/kin-plugin.cpp)
add_dependencies(KinPlugin kin-headers)
set_target_properties(KinPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
target_precompile_headers(KinPlugin REUSE_FROM KinPCH)
target_link_libraries(KinPlugin PRIVATE KinRegistration)

if(KIN_BUILD_BUNDLE)
  add_subdirectory(Bundle)
endif()
