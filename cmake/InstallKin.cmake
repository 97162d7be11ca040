# What `cmake --install` writes. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY KIN_LIBRARIES)
list(APPEND libraries KinPlugin KinRuntime KinRuntimeShared KinUpstream)
foreach(library ${libraries})
  string(REGEX REPLACE "^Kin" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
# Only C++ is held to it; a user of the C libraries may have no C++ compiler.
target_compile_features(KinHardware INTERFACE cxx_std_20)

install(TARGETS ${libraries} kin-compile kin-lsp-server kin-opt kin-run kin-run-shared
  EXPORT KinTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kin)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/KinConfig.cmake.in
  KinConfig.cmake INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(KinConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT KinTargets NAMESPACE Kin:: DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/KinConfig.cmake ${PROJECT_BINARY_DIR}/KinConfigVersion.cmake
  DESTINATION ${package})
