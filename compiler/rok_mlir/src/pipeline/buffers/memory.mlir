// The collector's side of a tensor's buffer.

!bytes = memref<?xi8>
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
#internal = #llvm.linkage<internal>

llvm.func @rok_tensor_allocate(i64) -> (!llvm.ptr {llvm.noalias, llvm.nonnull, llvm.align = 64 : i64})
  attributes {no_unwind}
llvm.func @rok_tensor_free(!llvm.ptr {llvm.nocapture}, i64) attributes {no_unwind}

func.func private @rok.tensor.multiply(%size: index, %extent: index) -> index
    attributes {llvm.linkage = #internal, passthrough = ["alwaysinline"]} {
  %left = arith.index_cast %size : index to i64
  %right = arith.index_cast %extent : index to i64
  %pair = "llvm.intr.umul.with.overflow"(%left, %right) : (i64, i64) -> !llvm.struct<(i64, i1)>
  %product = llvm.extractvalue %pair[0] : !llvm.struct<(i64, i1)>
  %overflowed = llvm.extractvalue %pair[1] : !llvm.struct<(i64, i1)>
  %most = arith.constant -1 : i64
  %saturated = arith.select %overflowed, %most, %product : i64
  %result = arith.index_cast %saturated : i64 to index
  return %result : index
}

func.func private @rok.tensor.allocate(%length: index) -> !bytes
    attributes {llvm.linkage = #internal, passthrough = ["alwaysinline"]} {
  %size = arith.index_cast %length : index to i64
  %pointer = llvm.call @rok_tensor_allocate(%size) : (i64) -> !llvm.ptr
  %stride = arith.constant 1 : i64
  %0 = llvm.mlir.zero : !descriptor
  %1 = llvm.insertvalue %pointer, %0[0] : !descriptor
  %2 = llvm.insertvalue %pointer, %1[1] : !descriptor
  %3 = llvm.insertvalue %size, %2[3, 0] : !descriptor
  %4 = llvm.insertvalue %stride, %3[4, 0] : !descriptor
  %bytes = builtin.unrealized_conversion_cast %4 : !descriptor to !bytes
  return %bytes : !bytes
}

func.func private @rok.tensor.free(%bytes: !bytes)
    attributes {llvm.linkage = #internal, passthrough = ["alwaysinline"]} {
  %descriptor = builtin.unrealized_conversion_cast %bytes : !bytes to !descriptor
  %pointer = llvm.extractvalue %descriptor[0] : !descriptor
  %size = llvm.extractvalue %descriptor[3, 0] : !descriptor
  llvm.call @rok_tensor_free(%pointer, %size) : (!llvm.ptr, i64) -> ()
  return
}
