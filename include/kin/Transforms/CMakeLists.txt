kin_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name KinTransforms")
add_kin_doc(Passes.td dispatch-passes -gen-pass-doc)
