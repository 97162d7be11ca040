find_program(KIN_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import numpy, scipy"
  RESULT_VARIABLE import_failed ERROR_QUIET)
if(import_failed)
  message(WARNING "Some tests will fail, since ${Python3_EXECUTABLE} lacks "
    "NumPy or SciPy. Install them, or set Python3_EXECUTABLE.")
endif()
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
