add_kin_library(KinToolProcess Common/ToolProcess.cpp Common/Tracing.cpp
  LINK_LIBS KinSupport)

add_kin_tool(kin-opt kin-opt/kin-opt.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)
target_include_directories(kin-opt PRIVATE ${KIN_LIB_DIR})

add_kin_library(KinCompilerTool Common/CompilerTool.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)

foreach(tool kin-run kin-run-shared)
  add_kin_tool(${tool} kin-run/kin-run.cpp LINK_LIBS KinCompilerTool)
  target_include_directories(${tool} PRIVATE ${KIN_LIB_DIR})
endforeach()
set_target_properties(kin-run PROPERTIES KIN_STARTS_QUICKLY ON)
target_compile_definitions(kin-run PRIVATE KIN_PLUGIN_HOST="kin-run-shared")
add_dependencies(kin-run kin-run-shared)

add_kin_tool(kin-compile kin-compile/kin-compile.cpp LINK_LIBS KinCompilerTool)

# A plugin calls the tool's own copy of Kin.
set_target_properties(kin-compile kin-opt kin-run-shared PROPERTIES ENABLE_EXPORTS ON)

add_kin_tool(kin-lsp-server kin-lsp-server/kin-lsp-server.cpp LINK_LIBS KinRegistration)
target_include_directories(kin-lsp-server PRIVATE ${KIN_LIB_DIR})

add_library(KinPlugin MODULE kin-plugin/kin-plugin.cpp)
add_dependencies(KinPlugin kin-headers)
set_target_properties(KinPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
target_precompile_headers(KinPlugin REUSE_FROM KinPCH)
target_link_libraries(KinPlugin PRIVATE KinRegistration)
