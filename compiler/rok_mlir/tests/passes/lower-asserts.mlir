// Equal texts share a global.
// RUN: rok-lower-asserts

func.func @f(%a: i1, %b: i1) {
  cf.assert %a, "no" loc("main.rok":3:5)
  cf.assert %b, "no" loc("main.rok":4:5)
  return
}

// ----- output -----
func.func @f(%arg0: i1, %arg1: i1) {
  %0 = llvm.mlir.addressof @rok.assert.text0 : !llvm.ptr
  %c2_i64 = arith.constant 2 : i64
  %1 = llvm.mlir.addressof @rok.assert.text1 : !llvm.ptr
  %c8_i64 = arith.constant 8 : i64
  %c3_i32 = arith.constant 3 : i32
  %c5_i32 = arith.constant 5 : i32
  call @rok.assert(%arg0, %0, %c2_i64, %1, %c8_i64, %c3_i32, %c5_i32) : (i1, !llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  %2 = llvm.mlir.addressof @rok.assert.text0 : !llvm.ptr
  %c2_i64_0 = arith.constant 2 : i64
  %3 = llvm.mlir.addressof @rok.assert.text1 : !llvm.ptr
  %c8_i64_1 = arith.constant 8 : i64
  %c4_i32 = arith.constant 4 : i32
  %c5_i32_2 = arith.constant 5 : i32
  call @rok.assert(%arg1, %2, %c2_i64_0, %3, %c8_i64_1, %c4_i32, %c5_i32_2) : (i1, !llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  return
}
// support: @rok.assert.text0
// support: @rok.assert.text1
// support: @rok_panic_at
// support: @rok.assert
