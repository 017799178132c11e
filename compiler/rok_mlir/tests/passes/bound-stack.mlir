// A slot of fixed size leaves the loop, and a dynamic one is released in each iteration.
// RUN: rok-bound-stack

func.func @f(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %fixed = memref.alloca() : memref<4xf32>
    %dynamic = memref.alloca(%i) : memref<?xf32>
  }
  return
}

// ----- output -----
func.func @f(%arg0: index, %arg1: index, %arg2: index) {
  %alloca = memref.alloca() : memref<4xf32>
  scf.for %arg3 = %arg0 to %arg1 step %arg2 {
    %0 = llvm.intr.stacksave : !llvm.ptr
    %alloca_0 = memref.alloca(%arg3) : memref<?xf32>
    llvm.intr.stackrestore %0 : !llvm.ptr
  }
  return
}
