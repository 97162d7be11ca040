add_kin_library(KinToolProcess Common/ToolProcess.cpp Common/Tracing.cpp
  LINK_LIBS KinSupport)

add_kin_tool(kin-opt kin-opt/kin-opt.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)
target_include_directories(kin-opt PRIVATE ${KIN_LIB_DIR})

add_kin_library(KinCompilerTool Common/CompilerTool.cpp
  LINK_LIBS KinExecution KinRegistration KinToolProcess)

add_kin_tool(kin-run kin-run/kin-run.cpp LINK_LIBS KinCompilerTool)
target_include_directories(kin-run PRIVATE ${KIN_LIB_DIR})
set_target_properties(kin-run PROPERTIES KIN_STARTS_QUICKLY ON)

add_kin_tool(kin-compile kin-compile/kin-compile.cpp LINK_LIBS KinCompilerTool)

add_kin_tool(kin-lsp-server kin-lsp-server/kin-lsp-server.cpp LINK_LIBS KinRegistration)
target_include_directories(kin-lsp-server PRIVATE ${KIN_LIB_DIR})

add_library(KinPlugin MODULE kin-plugin/kin-plugin.cpp)
add_dependencies(KinPlugin kin-headers)
set_target_properties(KinPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
target_precompile_headers(KinPlugin REUSE_FROM KinPCH)
target_link_libraries(KinPlugin PRIVATE KinRegistration)
