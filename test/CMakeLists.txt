find_program(KIN_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import numpy, scipy"
  RESULT_VARIABLE import_failed ERROR_QUIET)
if(import_failed)
  message(WARNING "Some tests will fail, since ${Python3_EXECUTABLE} lacks "
    "NumPy or SciPy. Install them, or set Python3_EXECUTABLE.")
endif()

# A whole toolkit of CUDA 13: the system's, or the wheels that tools/dev installs.
find_program(KIN_PTXAS ptxas)
get_filename_component(ptxas ${KIN_PTXAS} REALPATH)
get_filename_component(beside_ptxas ${ptxas}/../.. ABSOLUTE)
file(GLOB wheels ${PROJECT_BINARY_DIR}/venv/lib/*/site-packages/nvidia/cu13)
foreach(home $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${beside_ptxas} /usr/local/cuda ${wheels})
  file(GLOB linker ${home}/lib*/libnvJitLink.so.13)
  if(NOT KIN_TEST_CUDA AND linker AND EXISTS ${home}/bin/nvcc AND EXISTS ${home}/include/cuda.h)
    set(KIN_TEST_CUDA ${home})
  endif()
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Everything that the tests run. A folder with programs of its own adds to it.
add_custom_target(kin-test-depends ALL
  DEPENDS kin-compile kin-doc kin-lsp-server kin-opt kin-run KinPlugin)

add_custom_target(check-kin
  COMMAND ${KIN_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS kin-test-depends
  USES_TERMINAL)

add_kin_folders()
add_subdirectory(Conversion/MathToSleef/Accuracy)
