add_kin_tool(kin-polynomial-opt
  kin-polynomial-opt.cpp
  Polynomial.cpp

  LINK_LIBS KinRegistration
)
add_dependencies(kin-test-depends kin-polynomial-opt)
