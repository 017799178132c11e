// A sparse tensor becomes a pointer to its buffers, and equal ops share a function.
// RUN: rok-sparsify

!vector = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>

func.func @entries(%a: !vector, %b: !vector) -> (index, index) {
  %first = sparse_tensor.number_of_entries %a : !vector
  %second = sparse_tensor.number_of_entries %b : !vector
  return %first, %second : index, index
}

// ----- output -----
func.func @entries(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> (index, index) {
  %0 = builtin.unrealized_conversion_cast %arg0 : !llvm.ptr to !llvm.ptr
  %1 = llvm.load %0 : !llvm.ptr -> !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)>
  %2 = llvm.extractvalue %1[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %3 = llvm.extractvalue %1[1] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %4 = llvm.extractvalue %1[2] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %5 = llvm.extractvalue %1[3] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %6 = builtin.unrealized_conversion_cast %2 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
  %7 = builtin.unrealized_conversion_cast %3 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
  %8 = builtin.unrealized_conversion_cast %4 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %9 = call @rok.sparse.0(%6, %7, %8, %5) : (memref<?xindex>, memref<?xindex>, memref<?xf32>, !llvm.struct<(array<1 x i64>, array<3 x i64>)>) -> index
  %10 = builtin.unrealized_conversion_cast %arg1 : !llvm.ptr to !llvm.ptr
  %11 = llvm.load %10 : !llvm.ptr -> !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)>
  %12 = llvm.extractvalue %11[0] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %13 = llvm.extractvalue %11[1] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %14 = llvm.extractvalue %11[2] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %15 = llvm.extractvalue %11[3] : !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(array<1 x i64>, array<3 x i64>)>)> 
  %16 = builtin.unrealized_conversion_cast %12 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
  %17 = builtin.unrealized_conversion_cast %13 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
  %18 = builtin.unrealized_conversion_cast %14 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %19 = call @rok.sparse.0(%16, %17, %18, %15) : (memref<?xindex>, memref<?xindex>, memref<?xf32>, !llvm.struct<(array<1 x i64>, array<3 x i64>)>) -> index
  return %9, %19 : index, index
}
func.func private @rok.sparse.0(%arg0: memref<?xindex>, %arg1: memref<?xindex>, %arg2: memref<?xf32>, %arg3: !llvm.struct<(array<1 x i64>, array<3 x i64>)>) -> index attributes {llvm.linkage = #llvm.linkage<internal>} {
  %0 = llvm.extractvalue %arg3[1, 2] : !llvm.struct<(array<1 x i64>, array<3 x i64>)> 
  %1 = arith.index_cast %0 : i64 to index
  return %1 : index
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
