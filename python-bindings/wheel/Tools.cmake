# The first entries of a wheel's CMake cache. Python names the compiler that built it,
# but Clang and LLD build Kin several times as fast.

if(NOT DEFINED ENV{CC} AND NOT DEFINED ENV{CXX})
  find_program(KIN_CLANG clang-22)
  find_program(KIN_CLANGXX clang++-22)
  find_program(KIN_LLD ld.lld-22)
  if(KIN_CLANG AND KIN_CLANGXX)
    set(CMAKE_C_COMPILER ${KIN_CLANG} CACHE FILEPATH "")
    set(CMAKE_CXX_COMPILER ${KIN_CLANGXX} CACHE FILEPATH "")
    if(KIN_LLD AND NOT DEFINED ENV{LDFLAGS})
      set(CMAKE_MODULE_LINKER_FLAGS -fuse-ld=lld CACHE STRING "")
      set(CMAKE_SHARED_LINKER_FLAGS -fuse-ld=lld CACHE STRING "")
    endif()
  endif()
endif()

# Each isolated build deletes the precompiled header, on which every object depends.
find_program(KIN_CCACHE ccache)
if(KIN_CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${KIN_CCACHE} CACHE STRING "")
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KIN_CCACHE} CACHE STRING "")
endif()
