add_kin_library(KinTransforms
  Descriptors.cpp
  Modules.cpp
  Obstacles.cpp
  Offload.cpp
  OffloadEdits.cpp
  Resolve.cpp

  LINK_LIBS KinBackend KinDispatch
)
