kin_tablegen(KinOps.td
  KinDialect.h.inc "-gen-dialect-decls -dialect=kin"
  KinDialect.cpp.inc "-gen-dialect-defs -dialect=kin"
  KinTypes.h.inc "-gen-typedef-decls -typedefs-dialect=kin"
  KinTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=kin"
  KinOps.h.inc "-gen-op-decls"
  KinOps.cpp.inc "-gen-op-defs"
)
kin_tablegen(KinAttributes.td
  KinEnums.h.inc "-gen-enum-decls"
  KinEnums.cpp.inc "-gen-enum-defs"
  KinAttributes.h.inc "-gen-attrdef-decls -attrdefs-dialect=kin"
  KinAttributes.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=kin"
)
kin_tablegen(KinInterfaces.td
  KinInterfaces.h.inc "-gen-op-interface-decls"
  KinInterfaces.cpp.inc "-gen-op-interface-defs"
)
add_kin_doc(KinOps.td dialect -gen-dialect-doc -dialect=kin)

add_subdirectory(CPU)
