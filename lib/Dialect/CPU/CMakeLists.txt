add_kin_library(KinCPUDialect CPUOps.cpp)
