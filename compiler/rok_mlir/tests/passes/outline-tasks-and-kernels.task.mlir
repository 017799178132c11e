// The task reads `%x` from its environment, and writes its value after the start of a cell.
// RUN: rok-outline-tasks-and-kernels

func.func @f(%x: i32) -> i32 {
  %token, %value = async.execute -> !async.value<i32> {
    async.yield %x : i32
  }
  %r = async.await %value : !async.value<i32>
  return %r : i32
}

// ----- output -----
func.func @f(%arg0: i32) -> i32 {
  %c16 = arith.constant 16 : index
  %0 = call @rok_parallel_allocate(%c16) : (index) -> !llvm.ptr
  %c1_i64 = arith.constant 1 : i64
  %1 = llvm.mlir.zero : !llvm.ptr
  %2 = llvm.getelementptr %1[%c1_i64] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32)>
  %3 = llvm.ptrtoint %2 : !llvm.ptr to i64
  %4 = arith.index_cast %3 : i64 to index
  %c16_0 = arith.constant 16 : index
  %5 = arith.addi %4, %c16_0 : index
  %6 = call @rok_parallel_allocate(%5) : (index) -> !llvm.ptr
  %c1_i64_1 = arith.constant 1 : i64
  %7 = llvm.mlir.zero : !llvm.ptr
  %8 = llvm.getelementptr %7[%c1_i64_1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(ptr, i32)>
  %9 = llvm.ptrtoint %8 : !llvm.ptr to i64
  %10 = arith.index_cast %9 : i64 to index
  %11 = call @rok_parallel_allocate(%10) : (index) -> !llvm.ptr
  %12 = llvm.mlir.poison : !llvm.struct<(ptr, i32)>
  %13 = llvm.insertvalue %6, %12[0] : !llvm.struct<(ptr, i32)> 
  %14 = llvm.insertvalue %arg0, %13[1] : !llvm.struct<(ptr, i32)> 
  llvm.store %14, %11 : !llvm.struct<(ptr, i32)>, !llvm.ptr
  %f = constant @rok.task.0 : (!llvm.ptr) -> ()
  %15 = builtin.unrealized_conversion_cast %f : (!llvm.ptr) -> () to !llvm.ptr
  %16 = call @rok_parallel_spawn(%15, %11) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.store %16, %0 : !llvm.ptr, !llvm.ptr
  llvm.store %16, %6 : !llvm.ptr, !llvm.ptr
  %17 = llvm.load %6 : !llvm.ptr -> !llvm.ptr
  call @rok_parallel_await(%17) : (!llvm.ptr) -> ()
  %18 = llvm.getelementptr inbounds %6[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %19 = llvm.load %18 : !llvm.ptr -> !llvm.struct<(i32)>
  %20 = llvm.extractvalue %19[0] : !llvm.struct<(i32)> 
  return %20 : i32
}
// support: @rok_parallel_allocate
func.func private @rok.task.0(%arg0: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<internal>} {
  %0 = llvm.load %arg0 : !llvm.ptr -> !llvm.struct<(ptr, i32)>
  %1 = llvm.extractvalue %0[0] : !llvm.struct<(ptr, i32)> 
  %2 = llvm.extractvalue %0[1] : !llvm.struct<(ptr, i32)> 
  %3 = llvm.getelementptr inbounds %1[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %4 = llvm.mlir.poison : !llvm.struct<(i32)>
  %5 = llvm.insertvalue %2, %4[0] : !llvm.struct<(i32)> 
  llvm.store %5, %3 : !llvm.struct<(i32)>, !llvm.ptr
  return
}
// support: @rok_parallel_spawn
// support: @rok_parallel_await
