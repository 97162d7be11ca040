add_kin_library(KinComplexToReal
  Arithmetic.cpp
  ComplexToReal.cpp
  Exponential.cpp
  Inverse.cpp
  Logarithm.cpp
  Magnitude.cpp
  Power.cpp

  LINK_LIBS KinCodegen
)
