// The body becomes a function. It repeats the constant, and reads `%out` from its environment.
// RUN: rok-share-loops

func.func @f(%out: memref<?xindex>, %count: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %count step %one {
    memref.store %one, %out[%i] : memref<?xindex>
  } {rok.shared}
  return
}

// ----- output -----
func.func @f(%arg0: memref<?xindex>, %arg1: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f = constant @rok.loop.0 : (!llvm.ptr, index) -> ()
  %0 = builtin.unrealized_conversion_cast %f : (!llvm.ptr, index) -> () to !llvm.ptr
  %c1_i64 = arith.constant 1 : i64
  %1 = llvm.alloca %c1_i64 x !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> : (i64) -> !llvm.ptr
  %2 = builtin.unrealized_conversion_cast %arg0 : memref<?xindex> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %3 = llvm.mlir.poison : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %4 = llvm.insertvalue %2, %3[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  llvm.store %4, %1 : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, !llvm.ptr
  call @rok_parallel_for(%0, %1, %arg1) : (!llvm.ptr, !llvm.ptr, index) -> ()
  return
}
func.func private @rok.loop.0(%arg0: !llvm.ptr, %arg1: index) attributes {llvm.linkage = #llvm.linkage<internal>} {
  %0 = llvm.load %arg0 : !llvm.ptr -> !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %1 = llvm.extractvalue %0[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %2 = builtin.unrealized_conversion_cast %1 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
  %c1 = arith.constant 1 : index
  memref.store %c1, %2[%arg1] : memref<?xindex>
  return
}
// support: @rok_parallel_for
