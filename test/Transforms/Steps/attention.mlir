// The scores of a head stay in the cache, although the queries have the heads
// further in.
// RUN: kin-opt %s --kin-to-llvm='hardware=x86_64_v3 explain' -o /dev/null 2>&1 | FileCheck %s

// CHECK: the step: by rows: {{.*}}contraction 8x64x64x32, reduction {{.*}}, contraction 8x64x32x64

!heads = tensor<64x8x32xf32>
!scores = tensor<8x64x64xf32>
!result = tensor<8x64x32xf32>

func.func @attention(%x: tensor<64x256xf32>, %weight: tensor<256x8x32xf32>, %k: !heads, %v: !heads)
    -> !result {
  %no_heads = arith.constant dense<0.0> : !heads
  %no_scores = arith.constant dense<0.0> : !scores
  %no_result = arith.constant dense<0.0> : !result
  %q = linalg.contract indexing_maps = [affine_map<(t, h, d, c) -> (t, c)>,
                                        affine_map<(t, h, d, c) -> (c, h, d)>,
                                        affine_map<(t, h, d, c) -> (t, h, d)>]
      ins(%x, %weight : tensor<64x256xf32>, tensor<256x8x32xf32>) outs(%no_heads : !heads) -> !heads
  %scores = linalg.contract indexing_maps = [affine_map<(h, t, u, d) -> (t, h, d)>,
                                             affine_map<(h, t, u, d) -> (u, h, d)>,
                                             affine_map<(h, t, u, d) -> (h, t, u)>]
      ins(%q, %k : !heads, !heads) outs(%no_scores : !scores) -> !scores
  %shares = linalg.softmax dimension(2) ins(%scores : !scores) outs(%no_scores : !scores) -> !scores
  %y = linalg.contract indexing_maps = [affine_map<(h, t, d, u) -> (h, t, u)>,
                                        affine_map<(h, t, d, u) -> (u, h, d)>,
                                        affine_map<(h, t, d, u) -> (h, t, d)>]
      ins(%shares, %v : !scores, !heads) outs(%no_result : !result) -> !result
  return %y : !result
}
