// A slice moves up a chain to the operands that it indexes, and merges with one that is there.
// RUN: rok-slice-operands -O2

#both = affine_map<(d0, d1) -> (d0, d1)>
#columns = affine_map<(d0, d1) -> (d1)>

func.func @f(%a: tensor<?x4xf32>, %b: tensor<4xf32>, %n: index, %step: index) -> tensor<?x4xf32> {
  %inner = tensor.extract_slice %a[1, 0] [%n, 4] [2, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %sum = linalg.generic {indexing_maps = [#both, #columns, #both], iterator_types = ["parallel", "parallel"]}
      ins(%inner, %b : tensor<?x4xf32>, tensor<4xf32>) outs(%empty : tensor<?x4xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<?x4xf32>
  %outer = tensor.extract_slice %sum[3, 0] [%n, 4] [%step, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  return %outer : tensor<?x4xf32>
}
