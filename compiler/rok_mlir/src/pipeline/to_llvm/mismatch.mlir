// Panics with a message that holds two numbers. The text is put together from its end, as digits come last first.

#internal = #llvm.linkage<internal>

llvm.func @rok_panic_at(!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) attributes {passthrough = ["cold", "noreturn"]}

func.func private @rok.prepend_text(%end: !llvm.ptr, %text: !llvm.ptr, %length: i64) -> !llvm.ptr
    attributes {llvm.linkage = #internal} {
  %zero = arith.constant 0 : i64
  %back = arith.subi %zero, %length : i64
  %start = llvm.getelementptr %end[%back] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  "llvm.intr.memcpy"(%start, %text, %length) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  return %start : !llvm.ptr
}

func.func private @rok.prepend_number(%end: !llvm.ptr, %number: i64) -> !llvm.ptr
    attributes {llvm.linkage = #internal} {
  %zero = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  %ascii_zero = arith.constant 48 : i8
  %ascii_minus = arith.constant 45 : i8
  %is_negative = arith.cmpi slt, %number, %zero : i64
  %negated = arith.subi %zero, %number : i64
  %magnitude = arith.select %is_negative, %negated, %number : i64
  llvm.br ^digit(%end, %magnitude : !llvm.ptr, i64)
^digit(%after: !llvm.ptr, %rest: i64):
  %place = llvm.getelementptr %after[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %last = arith.remui %rest, %ten : i64
  %byte = arith.trunci %last : i64 to i8
  %letter = arith.addi %byte, %ascii_zero : i8
  llvm.store %letter, %place : i8, !llvm.ptr
  %others = arith.divui %rest, %ten : i64
  %is_done = arith.cmpi eq, %others, %zero : i64
  llvm.cond_br %is_done, ^sign, ^digit(%place, %others : !llvm.ptr, i64)
^sign:
  %before = llvm.getelementptr %place[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %ascii_minus, %before : i8, !llvm.ptr
  %start = arith.select %is_negative, %before, %place : !llvm.ptr
  return %start : !llvm.ptr
}

func.func private @rok.describe_mismatch(
  %first: i64, %second: i64, %head: !llvm.ptr, %head_length: i64, %middle: !llvm.ptr, %middle_length: i64,
  %file: !llvm.ptr, %file_length: i64, %line: i32, %column: i32
) attributes {llvm.linkage = #internal, passthrough = ["cold", "noinline"]} {
  %for_numbers = arith.constant 42 : i64
  %for_words = arith.addi %head_length, %middle_length : i64
  %size = arith.addi %for_words, %for_numbers : i64
  %buffer = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %buffer[%size] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %0 = call @rok.prepend_number(%end, %second) : (!llvm.ptr, i64) -> !llvm.ptr
  %1 = call @rok.prepend_text(%0, %middle, %middle_length) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %2 = call @rok.prepend_number(%1, %first) : (!llvm.ptr, i64) -> !llvm.ptr
  %start = call @rok.prepend_text(%2, %head, %head_length) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %from = llvm.ptrtoint %start : !llvm.ptr to i64
  %to = llvm.ptrtoint %end : !llvm.ptr to i64
  %length = arith.subi %to, %from : i64
  llvm.call @rok_panic_at(%start, %length, %file, %file_length, %line, %column)
    : (!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  return
}

// A device keeps no call that only leads to `unreachable`, so it needs none of the above.
func.func private @rok.panic_for_mismatch(
  %first: i64, %second: i64, %head: !llvm.ptr, %head_length: i64, %middle: !llvm.ptr, %middle_length: i64,
  %file: !llvm.ptr, %file_length: i64, %line: i32, %column: i32
) attributes {llvm.linkage = #internal, passthrough = ["alwaysinline"]} {
  call @rok.describe_mismatch(%first, %second, %head, %head_length, %middle, %middle_length, %file, %file_length,
    %line, %column) : (i64, i64, !llvm.ptr, i64, !llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  llvm.unreachable
}
