// C += A * B in `f32`, for sums so long that C would lose most of each term.
//
// C holds only the last run of steps, and the runs before it are carried into `totals`. One sum may take many
// calls, between `start` and `finish`. `pending` counts the steps that C holds.

!matrix = memref<?x?xf32, strided<[?, 1], offset: ?>>
!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
!totals = memref<?x?xf64>
#same = affine_map<(row, column) -> (row, column)>

func.func private @$GEMM(!strided, !matrix, !matrix, i1)

func.func private @$SYMBOL.start(%c: !matrix, %totals: !totals, %pending: memref<index>, %overwrites: i1)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %none = arith.constant 0 : index
  %neutral = arith.constant -0.0 : f64
  memref.store %none, %pending[] : memref<index>
  linalg.fill ins(%neutral : f64) outs(%totals : !totals)
  scf.if %overwrites {
    %zero = arith.constant 0.0 : f32
    linalg.fill ins(%zero : f32) outs(%c : !matrix)
  }
  return
}

func.func private @$SYMBOL(%a: !strided, %b: !matrix, %c: !matrix, %totals: !totals, %pending: memref<index>)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %false = arith.constant false
  %neutral = arith.constant -0.0 : f32
  %rows = memref.dim %c, %zero : !matrix
  %columns = memref.dim %c, %one : !matrix
  %steps = memref.dim %b, %zero : !matrix

  // A wide product needs long runs, to be worth sharing among threads.
  %narrow = arith.constant 64 : index
  %short = arith.constant $DEPTH : index
  %long = arith.constant $MAX_RUN : index
  %is_narrow = arith.cmpi sle, %columns, %narrow : index
  %run = arith.select %is_narrow, %short, %long : index

  scf.for %step = %zero to %steps step %run {
    %steps_left = arith.subi %steps, %step : index
    %depth = arith.minsi %steps_left, %run : index
    %a_run = memref.subview %a[0, %step] [%rows, %depth] [1, 1] : !strided to !strided
    %b_run = memref.subview %b[%step, 0] [%depth, %columns] [1, 1] : !matrix to !matrix
    func.call @$GEMM(%a_run, %b_run, %c, %false) : (!strided, !matrix, !matrix, i1) -> ()
    %earlier = memref.load %pending[] : memref<index>
    %held = arith.addi %earlier, %depth : index
    %is_full = arith.cmpi sge, %held, %run : index
    %kept = arith.select %is_full, %zero, %held : index
    memref.store %kept, %pending[] : memref<index>
    scf.if %is_full {
      linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
          outs(%c, %totals : !matrix, !totals) {
      ^body(%partial: f32, %total: f64):
        %wide = arith.extf %partial : f32 to f64
        %sum = arith.addf %total, %wide : f64
        linalg.yield %neutral, %sum : f32, f64
      }
    }
  }
  return
}

func.func private @$SYMBOL.finish(%c: !matrix, %totals: !totals)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%totals : !totals) outs(%c : !matrix) {
  ^body(%total: f64, %partial: f32):
    %wide = arith.extf %partial : f32 to f64
    %sum = arith.addf %total, %wide : f64
    %rounded = arith.truncf %sum : f64 to f32
    linalg.yield %rounded : f32
  }
  return
}
