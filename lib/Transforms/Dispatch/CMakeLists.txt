add_kin_library(KinTransforms
  ApplyMoves.cpp
  Descriptors.cpp
  Obstacles.cpp
  Offload.cpp
  Resolve.cpp
  Scalars.cpp

  LINK_LIBS KinBackend KinDispatch
)
