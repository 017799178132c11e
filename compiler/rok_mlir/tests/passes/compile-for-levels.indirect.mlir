// What the address points to may expect the vector in other registers.
// RUN: rok-compile-for-levels

llvm.func @kernel(%address: !llvm.ptr, %callee: !llvm.ptr) {
  llvm.call_intrinsic "llvm.rok.require.1"() : () -> ()
  %lanes = llvm.load %address : !llvm.ptr -> vector<8xi32>
  llvm.call %callee(%lanes) : !llvm.ptr, (vector<8xi32>) -> ()
  llvm.return
}

// ----- output -----
// unsupported: llvm.call: passing a vector to or from a function value in a `cpu::Kernel` is not supported yet
