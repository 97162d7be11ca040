add_kin_library(KinDispatch
  AttributeMatch.cpp
  Connect.cpp
  Devices.cpp
  Explain.cpp
  Instance.cpp
  InstanceGraph.cpp
  Instantiate.cpp
  NamedLinalg.cpp
  Naming.cpp
  PlainOp.cpp
  Program.cpp
  Provider.cpp
  Prune.cpp
  Report.cpp
  Resolver.cpp
  Rewrite.cpp
  Selector.cpp
  Sites.cpp
  Specializations.cpp
  TypeMatch.cpp

  LINK_LIBS KinDialect KinSource
)
