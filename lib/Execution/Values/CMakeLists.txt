add_kin_library(KinValues
  EntrySignature.cpp
  HostArray.cpp
  Layout.cpp
  Npy.cpp
  NpyHeader.cpp
  Strides.cpp
  TextReader.cpp
  TextWriter.cpp

  LINK_LIBS KinDialect KinSource KinSupport
)
