add_kin_library(KinValues
  EntrySignature.cpp
  HostArray.cpp
  Layout.cpp
  Npy.cpp
  TextReader.cpp
  TextWriter.cpp

  LINK_LIBS KinDialect KinRuntime KinSource KinSupport
)
