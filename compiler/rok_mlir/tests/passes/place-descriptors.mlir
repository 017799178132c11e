// The descriptor of an unranked memref that escapes moves to the heap.
// RUN: rok-place-descriptors

llvm.func @rok_alloc(i64) -> !llvm.ptr
llvm.func @f(%memref: !llvm.struct<(i64, ptr)>, %count: i64) -> !llvm.struct<(i64, ptr)> {
  %descriptor = llvm.alloca %count x i32 : (i64) -> !llvm.ptr
  %r = llvm.insertvalue %descriptor, %memref[1] : !llvm.struct<(i64, ptr)>
  llvm.return %r : !llvm.struct<(i64, ptr)>
}

// ----- output -----
llvm.func @rok_alloc(i64) -> !llvm.ptr
llvm.func @f(%arg0: !llvm.struct<(i64, ptr)>, %arg1: i64) -> !llvm.struct<(i64, ptr)> {
  %0 = llvm.mlir.zero : !llvm.ptr
  %1 = llvm.getelementptr %0[%arg1] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
  %3 = llvm.call @rok_alloc(%2) : (i64) -> !llvm.ptr
  %4 = llvm.insertvalue %3, %arg0[1] : !llvm.struct<(i64, ptr)> 
  llvm.return %4 : !llvm.struct<(i64, ptr)>
}
