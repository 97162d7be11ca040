# A suite of its own, over python-bindings/tests.
if(KIN_BUILD_PYTHON)
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  add_dependencies(kin-test-depends KinPython)
endif()
