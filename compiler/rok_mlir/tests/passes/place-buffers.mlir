// A small local buffer goes on the stack, a large one is freed, and one that escapes is left to the collector.
// RUN: rok-place-buffers

func.func @f(%x: f32) -> memref<4xf32> {
  %small = memref.alloc() {alignment = 64} : memref<256xf32>
  %large = memref.alloc() {alignment = 64} : memref<257xf32>
  %escapes = memref.alloc() {alignment = 64} : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%large : memref<257xf32>)
  linalg.fill ins(%x : f32) outs(%small : memref<256xf32>)
  return %escapes : memref<4xf32>
}

// ----- output -----
func.func @f(%arg0: f32) -> memref<4xf32> {
  %alloca = memref.alloca() : memref<256xf32>
  %c1028 = arith.constant 1028 : index
  %0 = call @rok.tensor.allocate(%c1028) : (index) -> memref<?xi8>
  %c0 = arith.constant 0 : index
  %view = memref.view %0[%c0][] : memref<?xi8> to memref<257xf32>
  %c16 = arith.constant 16 : index
  %1 = call @rok.tensor.allocate(%c16) : (index) -> memref<?xi8>
  %c0_0 = arith.constant 0 : index
  %view_1 = memref.view %1[%c0_0][] : memref<?xi8> to memref<4xf32>
  linalg.fill ins(%arg0 : f32) outs(%view : memref<257xf32>)
  call @rok.tensor.free(%0) : (memref<?xi8>) -> ()
  linalg.fill ins(%arg0 : f32) outs(%alloca : memref<256xf32>)
  return %view_1 : memref<4xf32>
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
