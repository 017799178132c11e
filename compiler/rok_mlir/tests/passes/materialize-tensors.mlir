// Parameters, results and block arguments become buffers.
// RUN: rok-materialize-tensors

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %negated = arith.negf %t : tensor<4xf32>
  cf.br ^next(%negated : tensor<4xf32>)
^next(%u: tensor<4xf32>):
  return %u : tensor<4xf32>
}

// ----- output -----
func.func @f(%arg0: memref<4xf32>) -> memref<4xf32> {
  %0 = bufferization.to_tensor %arg0 restrict : memref<4xf32> to tensor<4xf32>
  %1 = arith.negf %0 : tensor<4xf32>
  %2 = bufferization.to_buffer %1 read_only : tensor<4xf32> to memref<4xf32>
  cf.br ^bb1(%2 : memref<4xf32>)
^bb1(%3: memref<4xf32>):  // pred: ^bb0
  return %3 : memref<4xf32>
}
