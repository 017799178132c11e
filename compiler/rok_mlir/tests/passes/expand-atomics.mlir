// LLVM has an atomic addition, but no atomic multiplication.
// RUN: rok-expand-atomics

func.func @f(%x: f32, %b: memref<4xf32>, %i: index) -> (f32, f32) {
  %sum = memref.atomic_rmw addf %x, %b[%i] : (f32, memref<4xf32>) -> f32
  %product = memref.atomic_rmw mulf %x, %b[%i] : (f32, memref<4xf32>) -> f32
  return %sum, %product : f32, f32
}

// ----- output -----
func.func @f(%arg0: f32, %arg1: memref<4xf32>, %arg2: index) -> (f32, f32) {
  %0 = memref.atomic_rmw addf %arg0, %arg1[%arg2] : (f32, memref<4xf32>) -> f32
  %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg1 : memref<4xf32> -> memref<f32>, index, index, index
  %1 = arith.muli %arg2, %strides : index
  %2 = arith.addi %offset, %1 : index
  %intptr = memref.extract_aligned_pointer_as_index %arg1 : memref<4xf32> -> index
  %3 = arith.index_cast %intptr : index to i64
  %4 = llvm.inttoptr %3 : i64 to !llvm.ptr
  %5 = arith.index_cast %2 : index to i64
  %6 = llvm.getelementptr %4[%5] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %7 = scf.while : () -> f32 {
    %8 = llvm.load %6 atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
    %9 = llvm.bitcast %8 : i32 to f32
    %10 = arith.mulf %9, %arg0 : f32
    %11 = llvm.bitcast %10 : f32 to i32
    %12 = llvm.cmpxchg %6, %8, %11 acq_rel monotonic : !llvm.ptr, i32
    %13 = llvm.extractvalue %12[0] : !llvm.struct<(i32, i1)> 
    %14 = arith.cmpi ne, %13, %8 : i32
    scf.condition(%14) %9 : f32
  } do {
  ^bb0(%arg3: f32):
    scf.yield
  }
  return %0, %7 : f32, f32
}
