add_kin_library(KinValues
  HostArray.cpp
  Layout.cpp
  Npy.cpp
  NpyHeader.cpp
  Signature.cpp
  Strides.cpp
  TextReader.cpp
  TextWriter.cpp

  LINK_LIBS KinDialect KinSource KinSupport
)
