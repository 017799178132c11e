// A materialized tensor is read again at the end of its block, or copied inside a region. Barriers go.
// RUN: rok-protect-buffers

func.func private @keep(memref<4xf32>)
func.func @f(%t: tensor<4xf32>, %c: i1) {
  "rok.fusion_barrier"(%t) : (tensor<4xf32>) -> ()
  %outer = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  func.call @keep(%outer) : (memref<4xf32>) -> ()
  scf.if %c {
    %inner = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
    func.call @keep(%inner) : (memref<4xf32>) -> ()
  }
  return
}

// ----- output -----
func.func private @keep(memref<4xf32>)
func.func @f(%arg0: tensor<4xf32>, %arg1: i1) {
  %0 = bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32>
  call @keep(%0) : (memref<4xf32>) -> ()
  scf.if %arg1 {
    %2 = bufferization.alloc_tensor() copy(%arg0) : tensor<4xf32>
    %3 = bufferization.to_buffer %2 read_only : tensor<4xf32> to memref<4xf32>
    func.call @keep(%3) : (memref<4xf32>) -> ()
  }
  %1 = bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32>
  return
}
