// A gather and a scatter of single elements, and a splat.
// RUN: rok-decompose-tensors

func.func @gather(%t: tensor<8xf32>, %at: tensor<3x1xi32>) -> tensor<3xf32> {
  %r = tensor.gather %t[%at] gather_dims([0]) : (tensor<8xf32>, tensor<3x1xi32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
func.func @scatter(%s: tensor<3xf32>, %t: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<8xf32> {
  %r = tensor.scatter %s into %t[%at] scatter_dims([0]) unique
    : (tensor<3xf32>, tensor<8xf32>, tensor<3x1xindex>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @splat(%x: f32, %n: index) -> tensor<?xf32> {
  %r = tensor.splat %x[%n] : tensor<?xf32>
  return %r : tensor<?xf32>
}

// ----- output -----
func.func @gather(%arg0: tensor<8xf32>, %arg1: tensor<3x1xi32>) -> tensor<3xf32> {
  %generated = tensor.generate  {
  ^bb0(%arg2: index):
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %arg1[%arg2, %c0] : tensor<3x1xi32>
    %0 = arith.index_cast %extracted : i32 to index
    %extracted_0 = tensor.extract %arg0[%0] : tensor<8xf32>
    tensor.yield %extracted_0 : f32
  } : tensor<3xf32>
  return %generated : tensor<3xf32>
}
func.func @scatter(%arg0: tensor<3xf32>, %arg1: tensor<8xf32>, %arg2: tensor<3x1xindex>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0_0 : tensor<3xf32>
  %c1 = arith.constant 1 : index
  %0 = scf.for %arg3 = %c0 to %dim step %c1 iter_args(%arg4 = %arg1) -> (tensor<8xf32>) {
    %c0_1 = arith.constant 0 : index
    %extracted = tensor.extract %arg2[%arg3, %c0_1] : tensor<3x1xindex>
    %extracted_2 = tensor.extract %arg0[%arg3] : tensor<3xf32>
    %inserted = tensor.insert %extracted_2 into %arg4[%extracted] : tensor<8xf32>
    scf.yield %inserted : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
func.func @splat(%arg0: f32, %arg1: index) -> tensor<?xf32> {
  %0 = tensor.empty(%arg1) : tensor<?xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
