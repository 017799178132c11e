// The kernel asks the runtime for its thread id.
// RUN: rok-outline-tasks-and-kernels --gpu

func.func @f(%out: memref<4xindex>) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %four, %sy = %one, %sz = %one) {
    memref.store %tx, %out[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<4xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %0 = arith.addi %c0_0, %c0 : index
  %c1_i64 = arith.constant 1 : i64
  %1 = llvm.alloca %c1_i64 x !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> : (i64) -> !llvm.ptr
  %2 = builtin.unrealized_conversion_cast %c1 : index to i64
  %3 = builtin.unrealized_conversion_cast %c1 : index to i64
  %4 = builtin.unrealized_conversion_cast %c1 : index to i64
  %5 = builtin.unrealized_conversion_cast %c4 : index to i64
  %6 = builtin.unrealized_conversion_cast %c1 : index to i64
  %7 = builtin.unrealized_conversion_cast %c1 : index to i64
  %8 = builtin.unrealized_conversion_cast %0 : index to i64
  %9 = llvm.mlir.poison : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)>
  %10 = llvm.insertvalue %2, %9[0] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %11 = llvm.insertvalue %3, %10[1] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %12 = llvm.insertvalue %4, %11[2] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %13 = llvm.insertvalue %5, %12[3] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %14 = llvm.insertvalue %6, %13[4] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %15 = llvm.insertvalue %7, %14[5] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  %16 = llvm.insertvalue %8, %15[6] : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)> 
  llvm.store %16, %1 : !llvm.struct<(i64, i64, i64, i64, i64, i64, i64)>, !llvm.ptr
  %c1_i64_1 = arith.constant 1 : i64
  %17 = llvm.alloca %c1_i64_1 x !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> : (i64) -> !llvm.ptr
  %18 = builtin.unrealized_conversion_cast %arg0 : memref<4xindex> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %19 = llvm.mlir.poison : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %20 = llvm.insertvalue %18, %19[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  llvm.store %20, %17 : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, !llvm.ptr
  %21 = llvm.mlir.addressof @rok_kernel_0.name : !llvm.ptr
  %22 = llvm.mlir.addressof @rok.ptx : !llvm.ptr
  call @rok_parallel_device_launch(%22, %21, %17, %1) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  return
}
// support: @rok_parallel_coordinate
// support: @rok_parallel_workgroup_memory
func.func private @rok.kernel.0(%arg0: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<internal>, rok.environment = !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, rok.max_threads = 4 : i64} {
  %0 = llvm.load %arg0 : !llvm.ptr -> !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %1 = llvm.extractvalue %0[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %2 = builtin.unrealized_conversion_cast %1 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<4xindex>
  %c3 = arith.constant 3 : index
  %3 = call @rok_parallel_coordinate(%c3) : (index) -> index
  %4 = call @rok_parallel_workgroup_memory() : () -> !llvm.ptr
  %c0 = arith.constant 0 : index
  memref.store %3, %2[%3] : memref<4xindex>
  return
}
// support: @rok_kernel_0.name
// support: @rok.ptx
// support: @rok_parallel_device_launch
