# Only this list names the back ends and the libraries.
set(components "")
set(component_libraries "")
foreach(kind Backend Library)
  get_property(folders GLOBAL PROPERTY KIN_${kind}_FOLDERS)
  string(TOUPPER KIN_${kind} macro)
  foreach(folder ${folders})
    string(APPEND components "${macro}(${folder})\n")
    list(APPEND component_libraries Kin${folder}${kind})
  endforeach()
endforeach()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/include/kin/Registration/Components.inc
  CONTENT "${components}#undef KIN_BACKEND\n#undef KIN_LIBRARY\n")

add_kin_library(KinRegistration
  Registration.cpp

  LINK_LIBS
  ${component_libraries}
  KinDPU
  KinHostBackend
  KinPipelines
)
