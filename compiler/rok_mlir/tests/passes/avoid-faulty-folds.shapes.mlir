// A slice that keeps one unit axis and drops another, and a contraction that is no sum.
// RUN: rok-avoid-faulty-folds

func.func @slice(%t: tensor<4x4x4xf32>) -> tensor<1x3xf32> {
  %r = tensor.extract_slice %t[0, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<4x4x4xf32> to tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}
func.func @largest_product(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>
  } %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// ----- output -----
func.func @slice(%arg0: tensor<4x4x4xf32>) -> tensor<1x3xf32> {
  %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<4x4x4xf32> to tensor<1x3x1xf32>
  %collapsed = tensor.collapse_shape %extracted_slice [[0], [1, 2]] : tensor<1x3x1xf32> into tensor<1x3xf32>
  return %collapsed : tensor<1x3xf32>
}
func.func @largest_product(%arg0: vector<2x3xi32>, %arg1: vector<3xi32>, %arg2: vector<2xi32>) -> vector<2xi32> {
  %0 = vector.broadcast %arg0 : vector<2x3xi32> to vector<2x3xi32>
  %1 = vector.broadcast %arg1 : vector<3xi32> to vector<2x3xi32>
  %2 = arith.muli %0, %1 : vector<2x3xi32>
  %3 = vector.multi_reduction <maxsi>, %2, %arg2 [1] : vector<2x3xi32> to vector<2xi32>
  return %3 : vector<2xi32>
}
