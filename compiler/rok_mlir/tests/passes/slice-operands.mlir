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

// ----- output -----
func.func @f(%arg0: tensor<?x4xf32>, %arg1: tensor<4xf32>, %arg2: index, %arg3: index) -> tensor<?x4xf32> {
  %0 = tensor.empty(%arg2) : tensor<?x4xf32>
  %c3 = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %c1_0 = arith.constant 1 : index
  %c0_1 = arith.constant 0 : index
  %c4_2 = arith.constant 4 : index
  %c2 = arith.constant 2 : index
  %c1_3 = arith.constant 1 : index
  %c4_4 = arith.constant 4 : index
  %1 = arith.muli %c3, %c2 : index
  %2 = arith.addi %c1_0, %1 : index
  %3 = arith.muli %c2, %arg3 : index
  %4 = arith.muli %c0, %c1_3 : index
  %5 = arith.addi %c0_1, %4 : index
  %6 = arith.muli %c1_3, %c1 : index
  %extracted_slice = tensor.extract_slice %arg0[%2, %5] [%arg2, 4] [%3, %6] : tensor<?x4xf32> to tensor<?x4xf32>
  %extracted_slice_5 = tensor.extract_slice %arg1[%c0] [4] [%c1] : tensor<4xf32> to tensor<4xf32>
  %7 = tensor.empty(%arg2) : tensor<?x4xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice, %extracted_slice_5 : tensor<?x4xf32>, tensor<4xf32>) outs(%7 : tensor<?x4xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %9 = arith.addf %in, %in_6 : f32
    linalg.yield %9 : f32
  } -> tensor<?x4xf32>
  return %8 : tensor<?x4xf32>
}
