// The stack is restored where the scope ended.
// RUN: rok-inline-alloca-scopes

func.func @f(%n: index) -> index {
  %r = memref.alloca_scope -> index {
    %slot = memref.alloca(%n) : memref<?xindex>
    %x = memref.load %slot[%n] : memref<?xindex>
    memref.alloca_scope.return %x : index
  }
  return %r : index
}

// ----- output -----
func.func @f(%arg0: index) -> index {
  %0 = llvm.intr.stacksave : !llvm.ptr
  %alloca = memref.alloca(%arg0) : memref<?xindex>
  %1 = memref.load %alloca[%arg0] : memref<?xindex>
  llvm.intr.stackrestore %0 : !llvm.ptr
  return %1 : index
}
