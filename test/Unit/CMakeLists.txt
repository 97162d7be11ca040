add_kin_tool(kin-unit-tests
  BackendTest.cpp
  HardwareTest.cpp
  Main.cpp
  ProviderTest.cpp
  ResolverTest.cpp

  LINK_LIBS KinRegistration
)
add_dependencies(kin-test-depends kin-unit-tests)
