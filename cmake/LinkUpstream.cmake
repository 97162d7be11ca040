# KinUpstream, which links MLIR and LLVM.

add_library(KinUpstream INTERFACE)
if(NOT TARGET MLIR OR NOT TARGET LLVM)
  llvm_map_components_to_libnames(llvm_components orcjit passes native)
  target_link_libraries(KinUpstream INTERFACE
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses
    MLIROptLib MLIRLspServerLib MLIRExecutionEngine ${llvm_components})
  return()
endif()

# The two shared libraries link in a fraction of the time, but loading them is
# most of a short run. So a target with the property KIN_LINKS_ARCHIVES takes
# the archives, if they are installed too.
find_library(KIN_ZLIB NAMES z libz.so.1)
find_library(KIN_ZSTD NAMES zstd libzstd.so.1)
get_property(components GLOBAL PROPERTY MLIR_ALL_LIBS)
set(archives "")
foreach(component ${components} ${LLVM_AVAILABLE_LIBS})
  # Their targets would bring the shared LLVM with them.
  if(EXISTS ${LLVM_LIBRARY_DIR}/lib${component}.a)
    list(APPEND archives ${LLVM_LIBRARY_DIR}/lib${component}.a)
  endif()
endforeach()

set(static 0)
if(archives MATCHES libMLIRIR AND archives MATCHES libLLVMCore AND KIN_ZLIB AND KIN_ZSTD)
  set(static $<BOOL:$<TARGET_PROPERTY:KIN_LINKS_ARCHIVES>>)
elseif(KIN_BUILD_BUNDLE)
  message(FATAL_ERROR "KIN_BUILD_BUNDLE needs the archives of LLVM and MLIR, zlib and zstd")
endif()
add_library(KinUpstreamArchives INTERFACE)
target_link_libraries(KinUpstreamArchives INTERFACE
  -Wl,--start-group ${archives} -Wl,--end-group ${KIN_ZLIB} ${KIN_ZSTD})
target_link_options(KinUpstreamArchives INTERFACE LINKER:--gc-sections)
target_link_libraries(KinUpstream INTERFACE
  $<BUILD_INTERFACE:$<IF:${static},KinUpstreamArchives,MLIR>>
  $<BUILD_INTERFACE:$<$<NOT:${static}>:LLVM>>
  $<INSTALL_INTERFACE:MLIR> $<INSTALL_INTERFACE:LLVM>)
