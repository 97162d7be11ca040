# What a self-contained wheel holds, as the install component `bundle`:
#
#   kin/libKinCAPI.so   the C API and the tools, with MLIR, LLVM and LLD inside
#   kin/bundle/         the programs that call it, and third parties' files

find_library(KIN_LLD_ELF liblldELF.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(KIN_LLD_COMMON liblldCommon.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
# manylinux promises zlib, but not zstd.
find_library(KIN_ZSTD_ARCHIVE libzstd.a REQUIRED)
find_program(KIN_SPIRV_OPT spirv-opt REQUIRED)
find_path(KIN_ROCM_BITCODE ocml.bc
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm PATH_SUFFIXES amdgcn/bitcode REQUIRED)

# LLD, and Kin for a foreign CPU, start every target. Empty functions keep those
# that Kin has no node for out of the link.
set(absent ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM absent AArch64 AMDGPU NVPTX SPIRV X86)
set(stubs "")
foreach(target ${absent})
  foreach(part AsmParser AsmPrinter Disassembler Target TargetInfo TargetMC)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT AbsentTargets.c CONTENT "${stubs}")
add_library(KinAbsentTargets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/AbsentTargets.c)
set_target_properties(KinAbsentTargets PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_kin_library(KinBundle SHARED
  Bundle.cpp
  GenerateSPIRV.cpp
  $<TARGET_OBJECTS:KinAbsentTargets>
  $<TARGET_OBJECTS:KinCAPI>)
target_link_libraries(KinBundle PRIVATE
  KinCompileTool KinOptTool KinRunTool ${KIN_LLD_ELF} ${KIN_LLD_COMMON})
# Its LLVM is hidden, so that Numba's, JAX's and PoCL's can share a process with it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(KinBundle PRIVATE
  LINKER:--whole-archive,$<TARGET_FILE:MLIRCAPIIR>,--no-whole-archive
  LINKER:--version-script=${exports} ${KIN_ZSTD_ARCHIVE}
  LINKER:-Bsymbolic,--as-needed,--no-undefined,--strip-all,-z,pack-relative-relocs)
set_target_properties(KinBundle PROPERTIES
  KIN_LINKS_ARCHIVES ON
  LINK_DEPENDS ${exports}
  OUTPUT_NAME KinCAPI
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  INTERFACE_LINK_LIBRARIES "")

add_kin_command(kin-bundle kinBundleMain KinBundle)
set_target_properties(kin-bundle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set_target_properties(KinBundle kin-bundle PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
set_target_properties(kin-bundle PROPERTIES INSTALL_RPATH $ORIGIN/..)

set(component COMPONENT bundle EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:KinBundle> DESTINATION kin ${component})
# A wheel has no links, and the program is tiny.
foreach(name kin-compile kin-opt kin-run ld.lld llc)
  install(PROGRAMS $<TARGET_FILE:kin-bundle> RENAME ${name} DESTINATION kin/bundle ${component})
endforeach()
install(PROGRAMS ${KIN_SPIRV_OPT} DESTINATION kin/bundle ${component})
file(REAL_PATH ${KIN_SLEEF} sleef)
install(PROGRAMS ${sleef} RENAME libsleef.so.3 DESTINATION kin/bundle ${component})
install(FILES ${KIN_ROCM_BITCODE}/ockl.bc ${KIN_ROCM_BITCODE}/ocml.bc
  DESTINATION kin/bundle/amdgcn/bitcode ${component})

# For the extension, which is compiled once for each Python.
file(GENERATE OUTPUT KinBundle.cmake CONTENT "\
add_library(KinCAPI SHARED IMPORTED)
set_target_properties(KinCAPI PROPERTIES
  IMPORTED_LOCATION \"$<TARGET_FILE:KinBundle>\"
  IMPORTED_SONAME libKinCAPI.so
  INTERFACE_INCLUDE_DIRECTORIES
    \"${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS}\")
")
