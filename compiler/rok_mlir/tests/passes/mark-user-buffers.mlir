// RUN: rok-mark-user-buffers --gpu
func.func @convert(%buffer: memref<4xf32>) -> memref<4xf32> {
  %tensor = bufferization.to_tensor %buffer : memref<4xf32> to tensor<4xf32>
  %lent = bufferization.to_buffer %tensor : tensor<4xf32> to memref<4xf32>
  return %lent : memref<4xf32>
}

// ----- output -----
func.func @convert(%arg0: memref<4xf32>) -> memref<4xf32> {
  %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4xf32> -> index
  %0 = arith.index_cast %intptr : index to i64
  %1 = llvm.inttoptr %0 : i64 to !llvm.ptr
  call @rok_parallel_host_write(%1) : (!llvm.ptr) -> ()
  %2 = bufferization.to_tensor %arg0 : memref<4xf32> to tensor<4xf32>
  %3 = bufferization.to_buffer %2 : tensor<4xf32> to memref<4xf32>
  %4 = "rok.user_buffer"(%3) {rok.is_copy} : (memref<4xf32>) -> memref<4xf32>
  return %4 : memref<4xf32>
}
// support: @rok_parallel_host_write
