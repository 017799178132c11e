// A product becomes a request to the library: its loops, and their strides. One of up to 32 multiplications is left.
// RUN: rok-select-kernels -O2

func.func @f(%a: memref<20x50xi8>, %b: memref<50x40xi8>, %c: memref<20x40xi32>, %tiny: memref<2x2xi64>) {
  linalg.matmul ins(%a, %b : memref<20x50xi8>, memref<50x40xi8>) outs(%c : memref<20x40xi32>)
  linalg.matmul ins(%tiny, %tiny : memref<2x2xi64>, memref<2x2xi64>) outs(%tiny : memref<2x2xi64>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<20x50xi8>, %arg1: memref<50x40xi8>, %arg2: memref<20x40xi32>, %arg3: memref<2x2xi64>) {
  call @rok.op.0(%arg0, %arg1, %arg2) {rok.borrows} : (memref<20x50xi8>, memref<50x40xi8>, memref<20x40xi32>) -> ()
  linalg.matmul ins(%arg3, %arg3 : memref<2x2xi64>, memref<2x2xi64>) outs(%arg3 : memref<2x2xi64>)
  return
}
// support: @rok_kernels_multiply_i32
func.func private @rok.op.0(%arg0: memref<20x50xi8>, %arg1: memref<50x40xi8>, %arg2: memref<20x40xi32>) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<20x50xi8> -> memref<i8>, index, index, index, index, index
  %c50 = arith.constant 50 : index
  %c1 = arith.constant 1 : index
  %base_buffer_0, %offset_1, %sizes_2:2, %strides_3:2 = memref.extract_strided_metadata %arg1 : memref<50x40xi8> -> memref<i8>, index, index, index, index, index
  %c40 = arith.constant 40 : index
  %c1_4 = arith.constant 1 : index
  %base_buffer_5, %offset_6, %sizes_7:2, %strides_8:2 = memref.extract_strided_metadata %arg2 : memref<20x40xi32> -> memref<i32>, index, index, index, index, index
  %c40_9 = arith.constant 40 : index
  %c1_10 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg2, %c0 : memref<20x40xi32>
  %c0_11 = arith.constant 0 : index
  %c1_12 = arith.constant 1 : index
  %dim_13 = memref.dim %arg2, %c1_12 : memref<20x40xi32>
  %c0_14 = arith.constant 0 : index
  %c0_15 = arith.constant 0 : index
  %dim_16 = memref.dim %arg1, %c0_15 : memref<50x40xi8>
  %c0_17 = arith.constant 0 : index
  %0 = llvm.mlir.zero : !llvm.ptr
  %intptr = memref.extract_aligned_pointer_as_index %base_buffer : memref<i8> -> index
  %1 = arith.index_cast %intptr : index to i64
  %2 = llvm.inttoptr %1 : i64 to !llvm.ptr
  %3 = arith.index_cast %offset : index to i64
  %4 = llvm.getelementptr %2[%3] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %intptr_18 = memref.extract_aligned_pointer_as_index %base_buffer_0 : memref<i8> -> index
  %5 = arith.index_cast %intptr_18 : index to i64
  %6 = llvm.inttoptr %5 : i64 to !llvm.ptr
  %7 = arith.index_cast %offset_1 : index to i64
  %8 = llvm.getelementptr %6[%7] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %intptr_19 = memref.extract_aligned_pointer_as_index %base_buffer_5 : memref<i32> -> index
  %9 = arith.index_cast %intptr_19 : index to i64
  %10 = llvm.inttoptr %9 : i64 to !llvm.ptr
  %11 = arith.index_cast %offset_6 : index to i64
  %12 = llvm.getelementptr %10[%11] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %c6 = arith.constant 6 : index
  %c6_20 = arith.constant 6 : index
  %c2 = arith.constant 2 : index
  %c0_21 = arith.constant 0 : index
  %c0_22 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1_i64 = arith.constant 1 : i64
  %13 = llvm.alloca %c1_i64 x !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> : (i64) -> !llvm.ptr
  %14 = builtin.unrealized_conversion_cast %dim : index to i64
  %15 = builtin.unrealized_conversion_cast %c50 : index to i64
  %16 = builtin.unrealized_conversion_cast %c0_11 : index to i64
  %17 = builtin.unrealized_conversion_cast %c40_9 : index to i64
  %18 = builtin.unrealized_conversion_cast %dim_13 : index to i64
  %19 = builtin.unrealized_conversion_cast %c0_14 : index to i64
  %20 = builtin.unrealized_conversion_cast %c1_4 : index to i64
  %21 = builtin.unrealized_conversion_cast %c1_10 : index to i64
  %22 = builtin.unrealized_conversion_cast %dim_16 : index to i64
  %23 = builtin.unrealized_conversion_cast %c1 : index to i64
  %24 = builtin.unrealized_conversion_cast %c40 : index to i64
  %25 = builtin.unrealized_conversion_cast %c0_17 : index to i64
  %26 = llvm.mlir.poison : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)>
  %27 = llvm.insertvalue %14, %26[0] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %28 = llvm.insertvalue %15, %27[1] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %29 = llvm.insertvalue %16, %28[2] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %30 = llvm.insertvalue %17, %29[3] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %31 = llvm.insertvalue %18, %30[4] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %32 = llvm.insertvalue %19, %31[5] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %33 = llvm.insertvalue %20, %32[6] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %34 = llvm.insertvalue %21, %33[7] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %35 = llvm.insertvalue %22, %34[8] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %36 = llvm.insertvalue %23, %35[9] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %37 = llvm.insertvalue %24, %36[10] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  %38 = llvm.insertvalue %25, %37[11] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)> 
  llvm.store %38, %13 : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)>, !llvm.ptr
  %c1_i64_23 = arith.constant 1 : i64
  %39 = llvm.alloca %c1_i64_23 x !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> : (i64) -> !llvm.ptr
  %40 = builtin.unrealized_conversion_cast %c6 : index to i64
  %41 = builtin.unrealized_conversion_cast %c6_20 : index to i64
  %42 = builtin.unrealized_conversion_cast %c2 : index to i64
  %43 = builtin.unrealized_conversion_cast %c0_21 : index to i64
  %44 = builtin.unrealized_conversion_cast %c0_22 : index to i64
  %45 = builtin.unrealized_conversion_cast %c3 : index to i64
  %46 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)>
  %47 = llvm.insertvalue %4, %46[0] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %48 = llvm.insertvalue %8, %47[1] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %49 = llvm.insertvalue %12, %48[2] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %50 = llvm.insertvalue %40, %49[3] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %51 = llvm.insertvalue %41, %50[4] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %52 = llvm.insertvalue %42, %51[5] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %53 = llvm.insertvalue %43, %52[6] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %54 = llvm.insertvalue %44, %53[7] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %55 = llvm.insertvalue %0, %54[8] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %56 = llvm.insertvalue %45, %55[9] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  %57 = llvm.insertvalue %13, %56[10] : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)> 
  llvm.store %57, %39 : !llvm.struct<(ptr, ptr, ptr, i64, i64, i64, i64, i64, ptr, i64, ptr)>, !llvm.ptr
  call @rok_kernels_multiply_i32(%39) : (!llvm.ptr) -> ()
  return
}
