// In a function that `arith-expand` will run on, a maximum is lowered first.
// RUN: rok-lower-extrema

func.func @f(%scale: f8E8M0FNU, %x: f32) -> f32 {
  %wide = arith.extf %scale : f8E8M0FNU to f32
  %r = arith.maximumf %wide, %x : f32
  return %r : f32
}

// ----- output -----
func.func @f(%arg0: f8E8M0FNU, %arg1: f32) -> f32 {
  %0 = arith.extf %arg0 : f8E8M0FNU to f32
  %1 = llvm.intr.maximum(%0, %arg1) : (f32, f32) -> f32
  return %1 : f32
}
