// What `rok_parallel` gives a kernel on the CPU, for an NVIDIA device.

// Its size is given at each launch.
llvm.mlir.global external @rok_workgroup() {addr_space = 3 : i32, alignment = 64 : i64} : !llvm.array<0 x i8>

llvm.func internal @rok_parallel_workgroup_memory() -> !llvm.ptr attributes {always_inline} {
  %shared = llvm.mlir.addressof @rok_workgroup : !llvm.ptr<3>
  %plain = llvm.addrspacecast %shared : !llvm.ptr<3> to !llvm.ptr
  llvm.return %plain : !llvm.ptr
}

llvm.func internal @rok_parallel_barrier() attributes {always_inline, convergent} {
  nvvm.barrier0
  llvm.return
}

// `%which` is always a constant, so one register is read in the end.
llvm.func internal @rok_parallel_coordinate(%which: i64) -> i64 attributes {always_inline} {
  %0 = nvvm.read.ptx.sreg.ctaid.x : i32
  %1 = nvvm.read.ptx.sreg.ctaid.y : i32
  %2 = nvvm.read.ptx.sreg.ctaid.z : i32
  %3 = nvvm.read.ptx.sreg.tid.x : i32
  %4 = nvvm.read.ptx.sreg.tid.y : i32
  %5 = nvvm.read.ptx.sreg.tid.z : i32
  %6 = nvvm.read.ptx.sreg.nctaid.x : i32
  %7 = nvvm.read.ptx.sreg.nctaid.y : i32
  %8 = nvvm.read.ptx.sreg.nctaid.z : i32
  %9 = nvvm.read.ptx.sreg.ntid.x : i32
  %10 = nvvm.read.ptx.sreg.ntid.y : i32
  %11 = nvvm.read.ptx.sreg.ntid.z : i32
  llvm.switch %which : i64, ^chosen(%11 : i32) [
    0: ^chosen(%0 : i32), 1: ^chosen(%1 : i32), 2: ^chosen(%2 : i32), 3: ^chosen(%3 : i32),
    4: ^chosen(%4 : i32), 5: ^chosen(%5 : i32), 6: ^chosen(%6 : i32), 7: ^chosen(%7 : i32),
    8: ^chosen(%8 : i32), 9: ^chosen(%9 : i32), 10: ^chosen(%10 : i32)
  ]
^chosen(%register: i32):
  %wide = llvm.zext %register : i32 to i64
  llvm.return %wide : i64
}

// Within a kernel, a parallel loop runs on the thread that meets it.
llvm.func internal @rok_parallel_for(%body: !llvm.ptr, %environment: !llvm.ptr, %count: i64)
    attributes {always_inline} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^test(%zero : i64)
^test(%trip: i64):
  %has_more = llvm.icmp "ult" %trip, %count : i64
  llvm.cond_br %has_more, ^run, ^done
^run:
  llvm.call %body(%environment, %trip) : !llvm.ptr, (!llvm.ptr, i64) -> ()
  %next = llvm.add %trip, %one : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

// A word goes as two halves. LLVM drops the second where the value is narrow.
llvm.func internal @rok_parallel_shuffle(%word: i64, %source: i64, %width: i64) -> i64
    attributes {always_inline, convergent} {
  %one = llvm.mlir.constant(1 : i64) : i64
  %half = llvm.mlir.constant(32 : i64) : i64
  %last = llvm.mlir.constant(31 : i32) : i32
  %true = llvm.mlir.constant(true) : i1
  %above = llvm.shl %one, %width : i64
  %lanes = llvm.sub %above, %one : i64
  %mask = llvm.trunc %lanes : i64 to i32
  %present = nvvm.vote.sync ballot %mask, %true -> i32
  %among = llvm.and %present, %mask : i32
  %has_all = llvm.icmp "eq" %among, %mask : i32
  llvm.cond_br %has_all, ^exchange, ^panic
^exchange:
  %lane = llvm.trunc %source : i64 to i32
  %low = llvm.trunc %word : i64 to i32
  %shifted = llvm.lshr %word, %half : i64
  %high = llvm.trunc %shifted : i64 to i32
  %new_low = nvvm.shfl.sync idx %mask, %low, %lane, %last : i32 -> i32
  %new_high = nvvm.shfl.sync idx %mask, %high, %lane, %last : i32 -> i32
  %wide_low = llvm.zext %new_low : i32 to i64
  %wide_high = llvm.zext %new_high : i32 to i64
  %upper = llvm.shl %wide_high, %half : i64
  %result = llvm.or %upper, %wide_low : i64
  llvm.return %result : i64
^panic:
  %text = llvm.mlir.addressof @rok.device.missing_lanes : !llvm.ptr
  %length = llvm.mlir.constant(51 : i64) : i64
  %none = llvm.mlir.constant(0 : i64) : i64
  %nowhere = llvm.mlir.constant(0 : i32) : i32
  llvm.call @rok_panic_at(%text, %length, %text, %none, %nowhere, %nowhere) : (!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  llvm.unreachable
}

llvm.mlir.global private constant @rok.device.missing_lanes("a subgroup op was reached by only some of its lanes")

// A kernel's own tensors are on its stack, so they have no second copy.
llvm.func internal @rok_parallel_host_read(%buffer: !llvm.ptr) {
  llvm.return
}

llvm.func internal @rok_parallel_host_write(%buffer: !llvm.ptr) {
  llvm.return
}

// The runtime's `Log`. LLVM drops this where no kernel prints or panics, and then the runtime makes none.
!text = !llvm.struct<(i64, array<1024 x i8>)>
!log = !llvm.struct<(i64, i64, i64, i64, !text, !text, array<524288 x i64>)>
llvm.mlir.global linkonce @rok_log(0 : i64) {addr_space = 1 : i32, externally_initialized} : i64

llvm.func internal @rok.device.find_log() -> !llvm.ptr attributes {always_inline} {
  %variable = llvm.mlir.addressof @rok_log : !llvm.ptr<1>
  %log = llvm.load %variable : !llvm.ptr<1> -> !llvm.ptr
  llvm.return %log : !llvm.ptr
}

llvm.func internal @rok_parallel_printf(%format: !llvm.ptr, %length: i64, %words: !llvm.ptr, %count: i64)
    attributes {no_inline} {
  %log = llvm.call @rok.device.find_log() : () -> !llvm.ptr
  %word = llvm.mlir.constant(8 : i64) : i64
  %header_and_padding = llvm.mlir.constant(23 : i64) : i64
  %capacity = llvm.mlir.constant(524288 : i64) : i64
  %bytes = llvm.add %length, %header_and_padding : i64
  %without_words = llvm.udiv %bytes, %word : i64
  %size = llvm.add %without_words, %count : i64
  %start = llvm.atomicrmw add %log, %size syncscope("device") monotonic : !llvm.ptr, i64
  %end = llvm.add %start, %size : i64
  %fits = llvm.icmp "ule" %end, %capacity : i64
  llvm.cond_br %fits, ^write, ^done
^write:
  %record = llvm.getelementptr %log[0, 6, %start] : (!llvm.ptr, i64) -> !llvm.ptr, !log
  %count_place = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %words_place = llvm.getelementptr %record[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %format_place = llvm.getelementptr %words_place[%count] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %word_bytes = llvm.mul %count, %word : i64
  llvm.store %count, %count_place : i64, !llvm.ptr
  "llvm.intr.memcpy"(%words_place, %words, %word_bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%format_place, %format, %length) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call_intrinsic "llvm.nvvm.membar.sys"() : () -> ()
  llvm.store volatile %length, %record : i64, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}

llvm.func internal @rok.device.keep_text(%place: !llvm.ptr, %text: !llvm.ptr, %length: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.constant(0 : i64) : i64
  %most = llvm.mlir.constant(1024 : i64) : i64
  %is_unknown = llvm.icmp "eq" %text, %null : !llvm.ptr
  %room = llvm.select %is_unknown, %none, %most : i1, i64
  %kept = llvm.intr.umin(%length, %room) : (i64, i64) -> i64
  %bytes = llvm.getelementptr %place[0, 1] : (!llvm.ptr) -> !llvm.ptr, !text
  "llvm.intr.memcpy"(%bytes, %text, %kept) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store %kept, %place : i64, !llvm.ptr
  llvm.return
}

// Only the first thread to panic traps. The trap of another would end it before it has written its message.
llvm.func internal @rok_panic_at(
  %message: !llvm.ptr, %message_length: i64, %file: !llvm.ptr, %file_length: i64, %line: i32, %column: i32
) attributes {no_inline, passthrough = ["cold", "noreturn"]} {
  %log = llvm.call @rok.device.find_log() : () -> !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %flag = llvm.getelementptr %log[0, 1] : (!llvm.ptr) -> !llvm.ptr, !log
  %before = llvm.atomicrmw xchg %flag, %one syncscope("device") monotonic : !llvm.ptr, i64
  %is_late = llvm.icmp "eq" %before, %one : i64
  llvm.cond_br %is_late, ^leave, ^report
^report:
  %wide_line = llvm.zext %line : i32 to i64
  %wide_column = llvm.zext %column : i32 to i64
  %line_place = llvm.getelementptr %log[0, 2] : (!llvm.ptr) -> !llvm.ptr, !log
  %column_place = llvm.getelementptr %log[0, 3] : (!llvm.ptr) -> !llvm.ptr, !log
  %message_place = llvm.getelementptr %log[0, 4] : (!llvm.ptr) -> !llvm.ptr, !log
  %file_place = llvm.getelementptr %log[0, 5] : (!llvm.ptr) -> !llvm.ptr, !log
  llvm.store %wide_line, %line_place : i64, !llvm.ptr
  llvm.store %wide_column, %column_place : i64, !llvm.ptr
  llvm.call @rok.device.keep_text(%file_place, %file, %file_length) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @rok.device.keep_text(%message_place, %message, %message_length) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call_intrinsic "llvm.nvvm.membar.sys"() : () -> ()
  llvm.intr.trap
  llvm.unreachable
^leave:
  nvvm.exit
  llvm.unreachable
}
