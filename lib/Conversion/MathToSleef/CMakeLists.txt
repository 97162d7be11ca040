add_kin_library(KinMathToSleef
  MathToSleef.cpp
  Num.cpp
  Power.cpp
  Sleef.cpp

  LINK_LIBS
  KinDialect
)
