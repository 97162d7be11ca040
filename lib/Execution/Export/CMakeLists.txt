add_kin_library(KinExport
  CInterface.cpp
  CompileModule.cpp
  DeviceBinary.cpp
  Embedded.cpp
  ExportWrappers.cpp
  Header.cpp
  HostBinary.cpp

  LINK_LIBS KinCompile KinRuntime KinValues
)

function(kin_embed name file dependency)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${name}.inc -P ${script}
    DEPENDS ${script} ${dependency}
    VERBATIM)
  target_sources(KinExport PRIVATE ${name}.inc)
endfunction()
set(header ${PROJECT_SOURCE_DIR}/include/kin-c/Error.h)
kin_embed(ErrorHeader ${header} ${header})
kin_embed(RuntimeArchive $<TARGET_FILE:KinRuntime> KinRuntime)
if(TARGET KinRuntimeAArch64)
  kin_embed(AArch64Archive $<TARGET_FILE:KinRuntimeAArch64> KinRuntimeAArch64)
  set_source_files_properties(Embedded.cpp PROPERTIES COMPILE_DEFINITIONS KIN_HAS_AARCH64_RUNTIME)
endif()
set_source_files_properties(Embedded.cpp Header.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
