// In a program for any CPU, a call of a kernel runs the version for the highest level that the CPU has.
// RUN: rok-add-versions --portable

llvm.func internal @kernel(%address: !llvm.ptr, %value: f32) attributes {rok.kernel} {
  llvm.store %value, %address : f32, !llvm.ptr
  llvm.return
}

// ----- output -----
llvm.func internal @kernel(%arg0: !llvm.ptr, %arg1: f32) attributes {passthrough = ["noinline"]} {
  %0 = llvm.call @rok_kernels_level() : () -> i64
  %1 = llvm.mlir.addressof @kernel.baseline : !llvm.ptr
  %2 = llvm.mlir.constant(1 : i64) : i64
  %3 = llvm.icmp "uge" %0, %2 : i64
  %4 = llvm.mlir.addressof @"kernel.x86-64-v3" : !llvm.ptr
  %5 = llvm.select %3, %4, %1 : i1, !llvm.ptr
  %6 = llvm.mlir.constant(2 : i64) : i64
  %7 = llvm.icmp "uge" %0, %6 : i64
  %8 = llvm.mlir.addressof @"kernel.x86-64-v4" : !llvm.ptr
  %9 = llvm.select %7, %8, %5 : i1, !llvm.ptr
  llvm.call %9(%arg0, %arg1) : !llvm.ptr, (!llvm.ptr, f32) -> ()
  llvm.return
}
llvm.func internal @"kernel.x86-64-v3"(%arg0: !llvm.ptr, %arg1: f32) attributes {passthrough = [["target-cpu", "x86-64-v3"], ["prefer-vector-width", "256"]]} {
  llvm.store %arg1, %arg0 : f32, !llvm.ptr
  llvm.return
}
llvm.func internal @"kernel.x86-64-v4"(%arg0: !llvm.ptr, %arg1: f32) attributes {passthrough = [["target-cpu", "x86-64-v4"], ["prefer-vector-width", "512"]]} {
  llvm.store %arg1, %arg0 : f32, !llvm.ptr
  llvm.return
}
llvm.func internal @kernel.baseline(%arg0: !llvm.ptr, %arg1: f32) attributes {passthrough = [["prefer-vector-width", "128"]]} {
  llvm.store %arg1, %arg0 : f32, !llvm.ptr
  llvm.return
}
// support: @rok_kernels_level
