add_kin_library(KinMathToSleef
  ErrorFunction.cpp
  Exponential.cpp
  HostNum.cpp
  Logarithm.cpp
  MathToSleef.cpp
  Power.cpp
  Remainder.cpp
  Sleef.cpp
  Trigonometry.cpp

  LINK_LIBS
  KinCodegen
)
