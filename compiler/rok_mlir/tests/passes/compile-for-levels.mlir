// A kernel calls copies for its level. An original stays only if other code uses it.
// RUN: rok-compile-for-levels --portable

llvm.func internal @shared(%lanes: vector<8xi32>) {
  llvm.return
}
llvm.func internal @own(%lanes: vector<8xi32>) {
  llvm.call @shared(%lanes) : (vector<8xi32>) -> ()
  llvm.return
}
llvm.func internal @kernel(%address: !llvm.ptr) {
  llvm.call_intrinsic "llvm.rok.require.1"() : () -> ()
  %lanes = llvm.load %address : !llvm.ptr -> vector<8xi32>
  llvm.call @own(%lanes) : (vector<8xi32>) -> ()
  llvm.return
}
llvm.func @other(%lanes: vector<8xi32>) -> i64 {
  llvm.call @shared(%lanes) : (vector<8xi32>) -> ()
  %level = llvm.call_intrinsic "llvm.rok.level"() : () -> i64
  llvm.return %level : i64
}

// ----- output -----
llvm.func internal @shared(%arg0: vector<8xi32>) {
  llvm.return
}
llvm.func internal @"shared.for.x86-64-v3"(%arg0: vector<8xi32>) attributes {passthrough = [["target-cpu", "x86-64-v3"], ["target-features", ""]]} {
  llvm.return
}
llvm.func internal @"own.for.x86-64-v3"(%arg0: vector<8xi32>) attributes {passthrough = [["target-cpu", "x86-64-v3"], ["target-features", ""]]} {
  llvm.call @"shared.for.x86-64-v3"(%arg0) : (vector<8xi32>) -> ()
  llvm.return
}
llvm.func internal @kernel(%arg0: !llvm.ptr) attributes {passthrough = [["target-cpu", "x86-64-v3"], ["target-features", ""]]} {
  %0 = llvm.load %arg0 : !llvm.ptr -> vector<8xi32>
  llvm.call @"own.for.x86-64-v3"(%0) : (vector<8xi32>) -> ()
  llvm.return
}
llvm.func @other(%arg0: vector<8xi32>) -> i64 {
  llvm.call @shared(%arg0) : (vector<8xi32>) -> ()
  %0 = llvm.call @rok_kernels_level() : () -> i64
  llvm.return %0 : i64
}
// support: @rok_kernels_level
