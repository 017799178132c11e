// RUN: rok-materialize-tensors rok-mark-tensor-buffers rok-offload --gpu
// The mark is what tells the second pass that the argument is a tensor, which must be asked for.
func.func @first(%tensor: tensor<4xf32>, %at: index) -> f32 {
  %element = tensor.extract %tensor[%at] : tensor<4xf32>
  return %element : f32
}

// ----- output -----
func.func @first(%arg0: memref<4xf32>, %arg1: index) -> f32 {
  call @rok.host_write.1(%arg0) {rok.borrows} : (memref<4xf32>) -> ()
  %0 = bufferization.to_tensor %arg0 restrict : memref<4xf32> to tensor<4xf32>
  %extracted = tensor.extract %0[%arg1] : tensor<4xf32>
  return %extracted : f32
}
// support: @rok.host_write.1
// support: @rok_parallel_host_write
