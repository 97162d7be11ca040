kin_tablegen(CPUOps.td
  CPUDialect.h.inc "-gen-dialect-decls"
  CPUDialect.cpp.inc "-gen-dialect-defs"
  CPUOps.h.inc "-gen-op-decls"
  CPUOps.cpp.inc "-gen-op-defs"
)
add_kin_doc(CPUOps.td cpu-dialect -gen-dialect-doc)
