kin_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name Correction")
add_kin_doc(Passes.td correction-passes -gen-pass-doc)
