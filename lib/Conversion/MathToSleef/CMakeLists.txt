add_kin_library(KinMathToSleef
  Approximation.cpp
  ErrorFunction.cpp
  Exponential.cpp
  Logarithm.cpp
  MathToSleef.cpp
  Num.cpp
  Power.cpp
  Remainder.cpp
  Sleef.cpp
  Trigonometry.cpp

  LINK_LIBS
  KinConversionCommon
)
