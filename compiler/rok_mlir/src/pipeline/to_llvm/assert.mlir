// What a `cf.assert` becomes a call of.

llvm.func @rok_panic_at(!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) attributes {passthrough = ["cold", "noreturn"]}

func.func private @rok.assert(
  %holds: i1, %message: !llvm.ptr, %message_length: i64, %file: !llvm.ptr, %file_length: i64, %line: i32, %column: i32
) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["alwaysinline"]} {
  llvm.cond_br %holds, ^done, ^panic
^panic:
  llvm.call @rok_panic_at(%message, %message_length, %file, %file_length, %line, %column)
    : (!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  llvm.unreachable
^done:
  return
}
