find_library(KIN_SLEEF sleef REQUIRED)

add_kin_library(KinExecution
  Call.cpp
  CodeGen.cpp
  Compile.cpp
  Compiler.cpp
  DeviceBinary.cpp
  DiagnosticPrinter.cpp
  Embedded.cpp
  Engine.cpp
  EntryFacts.cpp
  Executable.cpp
  Exports.cpp
  ExportWrappers.cpp
  Header.cpp
  HostArray.cpp
  HostLinks.cpp
  HostModule.cpp
  Layout.cpp
  Library.cpp
  Machine.cpp
  Npy.cpp
  NpyHeader.cpp
  PackedEntry.cpp
  Run.cpp
  Signature.cpp
  Strides.cpp
  Symbols.cpp
  SystemLinker.cpp
  Tables.cpp
  TextReader.cpp
  TextWriter.cpp

  LINK_LIBS
  KinBackendCommon
  KinPipelines
  KinRuntime
  KinTransfers
  ${CMAKE_DL_LIBS}
)

set_source_files_properties(Library.cpp Symbols.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_SLEEF_LIBRARY="${KIN_SLEEF}")
set_source_files_properties(SystemLinker.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_C_COMPILER="${CMAKE_C_COMPILER}")

function(kin_embed name file dependency)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${name}.inc -P ${script}
    DEPENDS ${script} ${dependency}
    VERBATIM)
  target_sources(KinExecution PRIVATE ${name}.inc)
endfunction()
set(header ${PROJECT_SOURCE_DIR}/include/kin-c/Error.h)
kin_embed(ErrorHeader ${header} ${header})
kin_embed(RuntimeArchive $<TARGET_FILE:KinRuntime> KinRuntime)
set_source_files_properties(Embedded.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
