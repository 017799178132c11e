// Only what the copy leaves is filled. A buffer that is read before the copy is filled whole.
// RUN: rok-fill-borders -O2

func.func @f(%block: tensor<?x8xf32>, %rows: index, %top: index, %value: f32) -> tensor<?x10xf32> {
  %source = bufferization.to_buffer %block : tensor<?x8xf32> to memref<?x8xf32>
  %padded = memref.alloc(%rows) {alignment = 64} : memref<?x10xf32>
  linalg.fill ins(%value : f32) outs(%padded : memref<?x10xf32>)
  %middle = memref.subview %padded[%top, 1] [%top, 8] [1, 1] : memref<?x10xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  memref.copy %source, %middle : memref<?x8xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>

  %read = memref.alloc(%rows) {alignment = 64} : memref<?x10xf32>
  linalg.fill ins(%value : f32) outs(%read : memref<?x10xf32>)
  %part = memref.subview %read[%top, 1] [%top, 8] [1, 1] : memref<?x10xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  memref.copy %read, %padded : memref<?x10xf32> to memref<?x10xf32>
  memref.copy %source, %part : memref<?x8xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  %result = bufferization.to_tensor %padded : memref<?x10xf32> to tensor<?x10xf32>
  return %result : tensor<?x10xf32>
}

// ----- output -----
func.func @f(%arg0: tensor<?x8xf32>, %arg1: index, %arg2: index, %arg3: f32) -> tensor<?x10xf32> {
  %0 = bufferization.to_buffer %arg0 : tensor<?x8xf32> to memref<?x8xf32>
  %alloc = memref.alloc(%arg1) {alignment = 64 : i64} : memref<?x10xf32>
  %subview = memref.subview %alloc[%arg2, 1] [%arg2, 8] [1, 1] : memref<?x10xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  call @rok.op.0(%arg3, %alloc, %arg2, %c1, %arg2, %c8) {rok.borrows} : (f32, memref<?x10xf32>, index, index, index, index) -> ()
  memref.copy %0, %subview : memref<?x8xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  %alloc_0 = memref.alloc(%arg1) {alignment = 64 : i64} : memref<?x10xf32>
  linalg.fill ins(%arg3 : f32) outs(%alloc_0 : memref<?x10xf32>)
  %subview_1 = memref.subview %alloc_0[%arg2, 1] [%arg2, 8] [1, 1] : memref<?x10xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  memref.copy %alloc_0, %alloc : memref<?x10xf32> to memref<?x10xf32>
  memref.copy %0, %subview_1 : memref<?x8xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
  %1 = bufferization.to_tensor %alloc : memref<?x10xf32> to tensor<?x10xf32>
  return %1 : tensor<?x10xf32>
}
func.func private @rok.op.0(%arg0: f32, %arg1: memref<?x10xf32>, %arg2: index, %arg3: index, %arg4: index, %arg5: index) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg1, %c0 : memref<?x10xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = memref.dim %arg1, %c1 : memref<?x10xf32>
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg1 : memref<?x10xf32> -> memref<f32>, index, index, index, index, index
  %0 = arith.muli %dim, %strides#0 : index
  %c1_1 = arith.constant 1 : index
  %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [0], sizes: [%0], strides: [1] : memref<f32> to memref<?xf32>
  %c0_2 = arith.constant 0 : index
  %1 = arith.addi %arg2, %arg4 : index
  %2 = arith.muli %arg2, %strides#0 : index
  %3 = arith.addi %c0_2, %2 : index
  %4 = arith.muli %1, %strides#0 : index
  %5 = arith.addi %c0_2, %4 : index
  %6 = arith.muli %dim, %strides#0 : index
  %7 = arith.addi %c0_2, %6 : index
  %c1_3 = arith.constant 1 : index
  scf.for %arg6 = %c0_2 to %3 step %c1_3 {
    memref.store %arg0, %reinterpret_cast[%arg6] : memref<?xf32>
  }
  %c1_4 = arith.constant 1 : index
  scf.for %arg6 = %5 to %7 step %c1_4 {
    memref.store %arg0, %reinterpret_cast[%arg6] : memref<?xf32>
  }
  %8 = arith.cmpi ne, %arg5, %dim_0 : index
  scf.if %8 {
    %c1_5 = arith.constant 1 : index
    scf.for %arg6 = %arg2 to %1 step %c1_5 {
      %9 = arith.muli %arg6, %strides#0 : index
      %10 = arith.addi %9, %c0_2 : index
      %11 = arith.addi %arg3, %arg5 : index
      %12 = arith.muli %arg3, %strides#1 : index
      %13 = arith.addi %10, %12 : index
      %14 = arith.muli %11, %strides#1 : index
      %15 = arith.addi %10, %14 : index
      %16 = arith.muli %dim_0, %strides#1 : index
      %17 = arith.addi %10, %16 : index
      %c1_6 = arith.constant 1 : index
      scf.for %arg7 = %10 to %13 step %c1_6 {
        memref.store %arg0, %reinterpret_cast[%arg7] : memref<?xf32>
      }
      %c1_7 = arith.constant 1 : index
      scf.for %arg7 = %15 to %17 step %c1_7 {
        memref.store %arg0, %reinterpret_cast[%arg7] : memref<?xf32>
      }
    }
  } else {
  }
  return
}
