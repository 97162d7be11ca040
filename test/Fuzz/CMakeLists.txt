add_kin_library(KinFuzzTargets
  CacheEntries.cpp
  Modules.cpp
  Mutations.cpp
  Target.cpp
  Values.cpp

  LINK_LIBS KinExecution KinRegistration
)

add_kin_tool(kin-fuzz Seeded.cpp LINK_LIBS KinFuzzTargets)
add_dependencies(kin-test-depends kin-fuzz)

if(KIN_SANITIZE)
  add_kin_tool(kin-libfuzzer LibFuzzer.cpp LINK_LIBS KinFuzzTargets)
  target_link_options(kin-libfuzzer PRIVATE -fsanitize=fuzzer)
endif()
