// An elementwise op writes into the middle, unless its input changes before the copy.
// RUN: rok-fill-borders -O2

#line = affine_map<(i) -> (i)>

func.func @f(%tensor: tensor<1xf32>, %input: memref<5000xf32>, %at: index, %value: f32) {
  %made1 = memref.alloc() {alignment = 64} : memref<5000xf32>
  linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%input : memref<5000xf32>) outs(%made1 : memref<5000xf32>) {
  ^bb0(%x: f32, %old: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  }
  %padded1 = memref.alloc() {alignment = 64} : memref<5002xf32>
  linalg.fill ins(%value : f32) outs(%padded1 : memref<5002xf32>)
  %middle1 = memref.subview %padded1[1] [5000] [1] : memref<5002xf32> to memref<5000xf32, strided<[1], offset: 1>>
  memref.copy %made1, %middle1 : memref<5000xf32> to memref<5000xf32, strided<[1], offset: 1>>

  %made2 = memref.alloc() {alignment = 64} : memref<5000xf32>
  linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%input : memref<5000xf32>) outs(%made2 : memref<5000xf32>) {
  ^bb0(%x: f32, %old: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  }
  memref.store %value, %input[%at] : memref<5000xf32>
  %padded2 = memref.alloc() {alignment = 64} : memref<5002xf32>
  linalg.fill ins(%value : f32) outs(%padded2 : memref<5002xf32>)
  %middle2 = memref.subview %padded2[1] [5000] [1] : memref<5002xf32> to memref<5000xf32, strided<[1], offset: 1>>
  memref.copy %made2, %middle2 : memref<5000xf32> to memref<5000xf32, strided<[1], offset: 1>>
  return
}

// ----- output -----
func.func @f(%arg0: tensor<1xf32>, %arg1: memref<5000xf32>, %arg2: index, %arg3: f32) {
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<5002xf32>
  %subview = memref.subview %alloc[1] [5000] [1] : memref<5002xf32> to memref<5000xf32, strided<[1], offset: 1>>
  %c1 = arith.constant 1 : index
  %c5000 = arith.constant 5000 : index
  call @rok.op.0(%arg3, %alloc, %c1, %c5000) {rok.borrows} : (f32, memref<5002xf32>, index, index) -> ()
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1 : memref<5000xf32>) outs(%subview : memref<5000xf32, strided<[1], offset: 1>>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.negf %in : f32
    linalg.yield %0 : f32
  }
  %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<5000xf32>
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1 : memref<5000xf32>) outs(%alloc_0 : memref<5000xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.negf %in : f32
    linalg.yield %0 : f32
  }
  memref.store %arg3, %arg1[%arg2] : memref<5000xf32>
  %alloc_1 = memref.alloc() {alignment = 64 : i64} : memref<5002xf32>
  %subview_2 = memref.subview %alloc_1[1] [5000] [1] : memref<5002xf32> to memref<5000xf32, strided<[1], offset: 1>>
  %c1_3 = arith.constant 1 : index
  %c5000_4 = arith.constant 5000 : index
  call @rok.op.0(%arg3, %alloc_1, %c1_3, %c5000_4) {rok.borrows} : (f32, memref<5002xf32>, index, index) -> ()
  memref.copy %alloc_0, %subview_2 : memref<5000xf32> to memref<5000xf32, strided<[1], offset: 1>>
  return
}
func.func private @rok.op.0(%arg0: f32, %arg1: memref<5002xf32>, %arg2: index, %arg3: index) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg1, %c0 : memref<5002xf32>
  %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg1 : memref<5002xf32> -> memref<f32>, index, index, index
  %0 = arith.muli %dim, %strides : index
  %c1 = arith.constant 1 : index
  %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [0], sizes: [%0], strides: [1] : memref<f32> to memref<?xf32>
  %c0_0 = arith.constant 0 : index
  %1 = arith.addi %arg2, %arg3 : index
  %2 = arith.muli %arg2, %strides : index
  %3 = arith.addi %c0_0, %2 : index
  %4 = arith.muli %1, %strides : index
  %5 = arith.addi %c0_0, %4 : index
  %6 = arith.muli %dim, %strides : index
  %7 = arith.addi %c0_0, %6 : index
  %c1_1 = arith.constant 1 : index
  scf.for %arg4 = %c0_0 to %3 step %c1_1 {
    memref.store %arg0, %reinterpret_cast[%arg4] : memref<?xf32>
  }
  %c1_2 = arith.constant 1 : index
  scf.for %arg4 = %5 to %7 step %c1_2 {
    memref.store %arg0, %reinterpret_cast[%arg4] : memref<?xf32>
  }
  return
}
