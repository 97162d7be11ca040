find_library(KIN_MPFR mpfr REQUIRED)
find_library(KIN_SLEEF sleef REQUIRED)

add_kin_tool(kin-math-accuracy
  Functions.cpp
  Kernels.cpp
  Samples.cpp
  kin-math-accuracy.cpp

  LINK_LIBS
  KinRegistration
  ${KIN_MPFR}
)
target_compile_definitions(kin-math-accuracy PRIVATE
  KIN_SLEEF_LIBRARY="${KIN_SLEEF}")
add_dependencies(kin-test-depends kin-math-accuracy)
