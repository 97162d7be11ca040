add_executable(kin-capi-test Main.c Compile.c Dispatch.c IR.c)
set_target_properties(kin-capi-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(kin-capi-test PRIVATE KinCAPI pthread)
add_dependencies(kin-test-depends kin-capi-test)
