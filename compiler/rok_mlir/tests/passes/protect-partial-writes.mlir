// An op that writes only a diagonal must seem to read its destination.
// RUN: rok-protect-partial-writes

func.func @f(%x: f32, %t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%t : tensor<4x4xf32>) {
  ^body(%old: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// ----- output -----
func.func @f(%arg0: f32, %arg1: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0, d0)>], iterator_types = ["parallel"]} outs(%arg1 : tensor<4x4xf32>) {
  ^bb0(%out: f32):
    %1 = "rok.opaque"(%out) : (f32) -> f32
    linalg.yield %arg0 : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
