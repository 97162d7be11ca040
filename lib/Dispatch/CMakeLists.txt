add_kin_library(KinDispatch
  AttributeMatch.cpp
  DeadSymbols.cpp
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
  Report.cpp
  ResolveSite.cpp
  Resolver.cpp
  RewriteSite.cpp
  Selector.cpp
  Sites.cpp
  Specializations.cpp
  TypeMatch.cpp

  LINK_LIBS KinDialect KinSource
)
