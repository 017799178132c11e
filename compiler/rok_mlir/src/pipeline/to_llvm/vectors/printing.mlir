// What MLIR's lowering of `vector.print` calls, written to the program's own buffered output.

llvm.func @rok_stdout_write(!llvm.ptr, i64)
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @strlen(!llvm.ptr) -> i64

llvm.mlir.global private constant @rok.print.signed("%lld\00")
llvm.mlir.global private constant @rok.print.unsigned("%llu\00")
llvm.mlir.global private constant @rok.print.float("%g\00")
llvm.mlir.global private constant @rok.print.open("( \00")
llvm.mlir.global private constant @rok.print.close(" )\00")
llvm.mlir.global private constant @rok.print.comma(", \00")
llvm.mlir.global private constant @rok.print.newline("\0A\00")

llvm.func internal @printString(%text: !llvm.ptr) {
  %length = llvm.call @strlen(%text) : (!llvm.ptr) -> i64
  llvm.call @rok_stdout_write(%text, %length) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func internal @rok.print.integer(%format: !llvm.ptr, %value: i64) {
  %size = llvm.mlir.constant(32 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %length = llvm.call @snprintf(%text, %size, %format, %value) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>)
    : (!llvm.ptr, i64, !llvm.ptr, i64) -> i32
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @printI64(%value: i64) {
  %format = llvm.mlir.addressof @rok.print.signed : !llvm.ptr
  llvm.call @rok.print.integer(%format, %value) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func internal @printU64(%value: i64) {
  %format = llvm.mlir.addressof @rok.print.unsigned : !llvm.ptr
  llvm.call @rok.print.integer(%format, %value) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func internal @printF64(%value: f64) {
  %format = llvm.mlir.addressof @rok.print.float : !llvm.ptr
  %size = llvm.mlir.constant(32 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %length = llvm.call @snprintf(%text, %size, %format, %value) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>)
    : (!llvm.ptr, i64, !llvm.ptr, f64) -> i32
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @printF32(%value: f32) {
  %wide = llvm.fpext %value : f32 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func internal @printF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to f16
  %wide = llvm.fpext %value : f16 to f32
  llvm.call @printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func internal @printBF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to bf16
  %wide = llvm.fpext %value : bf16 to f32
  llvm.call @printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func internal @printOpen() {
  %text = llvm.mlir.addressof @rok.print.open : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @printClose() {
  %text = llvm.mlir.addressof @rok.print.close : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @printComma() {
  %text = llvm.mlir.addressof @rok.print.comma : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @printNewline() {
  %text = llvm.mlir.addressof @rok.print.newline : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}
