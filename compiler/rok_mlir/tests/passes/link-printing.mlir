// MLIR lowers `vector.print` to calls of these.
// RUN: rok-link-printing

func.func @f(%x: i32) {
  vector.print %x : i32
  return
}

// ----- output -----
func.func @f(%arg0: i32) {
  vector.print %arg0 : i32
  return
}
// support: @rok_stdout_write
// support: @snprintf
// support: @strlen
// support: @rok.print.signed
// support: @rok.print.unsigned
// support: @rok.print.float
// support: @rok.print.open
// support: @rok.print.close
// support: @rok.print.comma
// support: @rok.print.newline
// support: @printString
// support: @rok.print.integer
// support: @printI64
// support: @printU64
// support: @printF64
// support: @printF32
// support: @printF16
// support: @printBF16
// support: @printOpen
// support: @printClose
// support: @printComma
// support: @printNewline
