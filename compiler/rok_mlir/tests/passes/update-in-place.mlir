// The loop owns its buffer from the second trip on. The copy after the call stays, as the callee may hold the buffer.
// The pass runs only on a function that has had a tensor.
// RUN: rok-update-in-place

func.func private @keep(memref<4xf32>)

func.func @f(%start: memref<4xf32>, %again: i1, %x: f32, %i: index, %tensor: tensor<f32>) -> memref<4xf32> {
  cf.br ^loop(%start : memref<4xf32>)
^loop(%old: memref<4xf32>):
  %new = memref.alloc() {alignment = 64} : memref<4xf32>
  memref.copy %old, %new : memref<4xf32> to memref<4xf32>
  memref.store %x, %new[%i] : memref<4xf32>
  cf.cond_br %again, ^loop(%new : memref<4xf32>), ^after
^after:
  call @keep(%new) : (memref<4xf32>) -> ()
  %last = memref.alloc() {alignment = 64} : memref<4xf32>
  memref.copy %new, %last : memref<4xf32> to memref<4xf32>
  memref.store %x, %last[%i] : memref<4xf32>
  return %last : memref<4xf32>
}

// ----- output -----
func.func private @keep(memref<4xf32>)
func.func @f(%arg0: memref<4xf32>, %arg1: i1, %arg2: f32, %arg3: index, %arg4: tensor<f32>) -> memref<4xf32> {
  %true = arith.constant true
  %false = arith.constant false
  %alloca = memref.alloca() : memref<i1>
  memref.store %false, %alloca[] : memref<i1>
  cf.br ^bb1(%arg0 : memref<4xf32>)
^bb1(%0: memref<4xf32>):  // 2 preds: ^bb0, ^bb1
  %1 = memref.load %alloca[] : memref<i1>
  %2 = scf.if %1 -> (memref<4xf32>) {
    scf.yield %0 : memref<4xf32>
  } else {
    %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
    memref.copy %0, %alloc_0 : memref<4xf32> to memref<4xf32>
    scf.yield %alloc_0 : memref<4xf32>
  }
  memref.store %arg2, %2[%arg3] : memref<4xf32>
  memref.store %true, %alloca[] : memref<i1>
  cf.cond_br %arg1, ^bb1(%2 : memref<4xf32>), ^bb2
^bb2:  // pred: ^bb1
  call @keep(%2) : (memref<4xf32>) -> ()
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
  memref.copy %2, %alloc : memref<4xf32> to memref<4xf32>
  memref.store %arg2, %alloc[%arg3] : memref<4xf32>
  return %alloc : memref<4xf32>
}
