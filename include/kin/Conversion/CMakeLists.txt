kin_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name KinConversion")
add_kin_doc(Passes.td conversion-passes -gen-pass-doc)
