add_kin_library(KinCache
  Cache.cpp
  CachedStep.cpp

  LINK_LIBS KinBackend KinSupport
)
