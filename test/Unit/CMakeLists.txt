add_kin_tool(kin-unit-tests
  ../Backend/BackendTest.cpp
  ../Dispatch/ProviderTest.cpp
  ../Dispatch/ResolverTest.cpp
  ../Hardware/HardwareTest.cpp
  Main.cpp

  LINK_LIBS KinRegistration
)
add_dependencies(kin-test-depends kin-unit-tests)
