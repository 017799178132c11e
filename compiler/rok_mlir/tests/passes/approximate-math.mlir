// Only `f32` is approximated.
// RUN: rok-approximate-math

func.func @f(%single: f32, %double: f64) -> (f32, f64) {
  %a = math.exp %single : f32
  %b = math.exp %double : f64
  return %a, %b : f32, f64
}

// ----- output -----
func.func @f(%arg0: f32, %arg1: f64) -> (f32, f64) {
  %cst = arith.constant -1.040000e+02 : f32
  %0 = arith.cmpf olt, %arg0, %cst : f32
  %cst_0 = arith.constant -1.040000e+02 : f32
  %1 = arith.select %0, %cst_0, %arg0 : f32
  %cst_1 = arith.constant 8.900000e+01 : f32
  %2 = arith.cmpf ogt, %1, %cst_1 : f32
  %cst_2 = arith.constant 8.900000e+01 : f32
  %3 = arith.select %2, %cst_2, %1 : f32
  %cst_3 = arith.constant 1.44269502 : f32
  %4 = arith.mulf %3, %cst_3 fastmath<contract> : f32
  %cst_4 = arith.constant 0x4B400000 : f32
  %5 = arith.addf %4, %cst_4 fastmath<contract> : f32
  %cst_5 = arith.constant 0x4B400000 : f32
  %6 = arith.subf %5, %cst_5 : f32
  %cst_6 = arith.constant -0.693359375 : f32
  %7 = arith.mulf %6, %cst_6 fastmath<contract> : f32
  %8 = arith.addf %7, %3 fastmath<contract> : f32
  %cst_7 = arith.constant 2.12194442E-4 : f32
  %9 = arith.mulf %6, %cst_7 fastmath<contract> : f32
  %10 = arith.addf %9, %8 fastmath<contract> : f32
  %11 = arith.bitcast %5 : f32 to i32
  %cst_8 = arith.constant 0.00138825097 : f32
  %12 = arith.mulf %cst_8, %10 fastmath<contract> : f32
  %cst_9 = arith.constant 8.366580e-03 : f32
  %13 = arith.addf %12, %cst_9 fastmath<contract> : f32
  %14 = arith.mulf %13, %10 fastmath<contract> : f32
  %cst_10 = arith.constant 4.166720e-02 : f32
  %15 = arith.addf %14, %cst_10 fastmath<contract> : f32
  %16 = arith.mulf %15, %10 fastmath<contract> : f32
  %cst_11 = arith.constant 0.166665435 : f32
  %17 = arith.addf %16, %cst_11 fastmath<contract> : f32
  %18 = arith.mulf %17, %10 fastmath<contract> : f32
  %cst_12 = arith.constant 0.49999997 : f32
  %19 = arith.addf %18, %cst_12 fastmath<contract> : f32
  %20 = arith.mulf %10, %10 : f32
  %21 = arith.mulf %19, %20 fastmath<contract> : f32
  %22 = arith.addf %21, %10 fastmath<contract> : f32
  %c1_i32 = arith.constant 1 : i32
  %23 = arith.shrsi %11, %c1_i32 : i32
  %c23_i32 = arith.constant 23 : i32
  %24 = arith.shli %23, %c23_i32 : i32
  %c1065353216_i32 = arith.constant 1065353216 : i32
  %25 = arith.addi %24, %c1065353216_i32 : i32
  %26 = arith.bitcast %25 : i32 to f32
  %27 = arith.subi %11, %23 : i32
  %c23_i32_13 = arith.constant 23 : i32
  %28 = arith.shli %27, %c23_i32_13 : i32
  %c1065353216_i32_14 = arith.constant 1065353216 : i32
  %29 = arith.addi %28, %c1065353216_i32_14 : i32
  %30 = arith.bitcast %29 : i32 to f32
  %cst_15 = arith.constant -1.040000e+02 : f32
  %31 = arith.cmpf olt, %arg0, %cst_15 : f32
  %cst_16 = arith.constant 0.000000e+00 : f32
  %32 = arith.select %31, %cst_16, %30 : f32
  %33 = arith.mulf %22, %26 fastmath<contract> : f32
  %34 = arith.addf %33, %26 fastmath<contract> : f32
  %35 = arith.mulf %34, %32 : f32
  %36 = math.exp %arg1 : f64
  return %35, %36 : f32, f64
}
