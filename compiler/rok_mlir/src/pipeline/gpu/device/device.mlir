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
