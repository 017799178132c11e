// A counter that could wrap, and a case that needs more than 32 bits.
// RUN: rok-avoid-faulty-folds

func.func @wrapping(%from: i8, %to: i8, %step: i8, %out: memref<i8>) {
  scf.for %i = %from to %to step %step : i8 {
    memref.store %i, %out[] : memref<i8>
  }
  return
}
func.func @wide_case(%i: index) {
  scf.index_switch %i
  case 4294967296 { scf.yield }
  default { }
  return
}

// ----- output -----
func.func @wrapping(%arg0: i8, %arg1: i8, %arg2: i8, %arg3: memref<i8>) {
  %0 = arith.cmpi slt, %arg0, %arg1 : i8
  %1 = arith.subi %arg1, %arg0 : i8
  %c1_i8 = arith.constant 1 : i8
  %2 = arith.maxui %arg2, %c1_i8 : i8
  %3 = arith.ceildivui %1, %2 : i8
  %c0_i8 = arith.constant 0 : i8
  %4 = arith.select %0, %3, %c0_i8 : i8
  %c1_i8_0 = arith.constant 1 : i8
  scf.for unsigned %arg4 = %c0_i8 to %4 step %c1_i8_0  : i8 {
    %5 = arith.muli %arg4, %arg2 : i8
    %6 = arith.addi %arg0, %5 : i8
    memref.store %6, %arg3[] : memref<i8>
  }
  return
}
func.func @wide_case(%arg0: index) {
  %c0 = arith.constant 0 : index
  %c-2147483648 = arith.constant -2147483648 : index
  %0 = arith.subi %arg0, %c-2147483648 : index
  %c4294967296 = arith.constant 4294967296 : index
  %1 = arith.cmpi ult, %0, %c4294967296 : index
  %2 = arith.select %1, %arg0, %c0 : index
  %c1 = arith.constant 1 : index
  %3 = arith.cmpi eq, %arg0, %c1 : index
  %c4294967296_0 = arith.constant 4294967296 : index
  %4 = arith.cmpi eq, %arg0, %c4294967296_0 : index
  %5 = arith.select %3, %c0, %2 : index
  %c1_1 = arith.constant 1 : index
  %6 = arith.select %4, %c1_1, %5 : index
  scf.index_switch %6 
  case 1 {
    scf.yield
  }
  default {
  }
  return
}
