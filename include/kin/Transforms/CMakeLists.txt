kin_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name KinTransforms")
add_kin_doc(Passes.td dispatch-passes -gen-pass-doc)

kin_tablegen(LoweringPasses.td LoweringPasses.h.inc "-gen-pass-decls -name KinLowering")
add_kin_doc(LoweringPasses.td lowering-passes -gen-pass-doc)
