// GEMM: C += A * B, or C = A * B, for one element type and any extents. The rows of B and C are contiguous.
//
// Cuts the product into blocks that suit the caches. Whole panels of a block are packed, if that pays, and all
// else goes to the microkernel that does not pack.

!matrix = memref<?x?x$ELEMENT, strided<[?, 1], offset: ?>>
!panel = memref<?x$WIDEx$ELEMENT, strided<[?, 1], offset: ?>>
!strided = memref<?x?x$ELEMENT, strided<[?, ?], offset: ?>>

func.func private @$PACKED(!strided, !panel, !panel)
func.func private @$UNPACKED(!strided, !matrix, !matrix, i1)

func.func private @$SYMBOL(%a: !strided, %b: !matrix, %c: !matrix, %overwrites: i1)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %columns = memref.dim %b, %one : !matrix
  %steps = memref.dim %b, %zero : !matrix
  %size = arith.muli %steps, %columns : index
  %cached = arith.constant $CACHED : index
  %is_cached = arith.cmpi sle, %size, %cached : index
  scf.if %is_cached {
    func.call @$UNPACKED(%a, %b, %c, %overwrites) : (!strided, !matrix, !matrix, i1) -> ()
  } else {
    func.call @$SYMBOL.blocks(%a, %b, %c, %overwrites) : (!strided, !matrix, !matrix, i1) -> ()
  }
  return
}

func.func private @$SYMBOL.blocks(%a: !strided, %b: !matrix, %c: !matrix, %overwrites: i1)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = memref.dim %c, %zero : !matrix
  %columns = memref.dim %c, %one : !matrix
  %steps = memref.dim %b, %zero : !matrix

  // With few rows, B is read only once. The prefetcher keeps up with only a few of its rows at a time.
  %few = arith.constant $FEW_ROWS : index
  %packs = arith.cmpi sgt, %rows, %few : index
  %deep = arith.constant $DEPTH : index
  %shallow = arith.constant $STREAMS : index
  %wide = arith.constant $WIDE : index
  %is_narrow = arith.cmpi sle, %columns, %wide : index
  %is_deep = arith.ori %packs, %is_narrow : i1
  %most_steps = arith.select %is_deep, %deep, %shallow : index
  %most_rows = arith.constant $ROW_BLOCK : index
  %over = arith.remui %columns, %wide : index
  %loose = arith.select %packs, %over, %columns : index
  %whole = arith.subi %columns, %loose : index

  scf.for %top = %zero to %rows step %most_rows {
    %rows_left = arith.subi %rows, %top : index
    %height = arith.minsi %rows_left, %most_rows : index
    scf.for %step = %zero to %steps step %most_steps {
      %steps_left = arith.subi %steps, %step : index
      %depth = arith.minsi %steps_left, %most_steps : index
      %is_first = arith.cmpi eq, %step, %zero : index
      %clears = arith.andi %overwrites, %is_first : i1
      %a_block = memref.subview %a[%top, %step] [%height, %depth] [1, 1] : !strided to !strided
      scf.if %clears {
        %nothing = arith.constant $ZERO : $ELEMENT
        %c_whole = memref.subview %c[%top, 0] [%height, %whole] [1, 1] : !matrix to !matrix
        linalg.fill ins(%nothing : $ELEMENT) outs(%c_whole : !matrix)
      }
      scf.for %column = %zero to %whole step %wide {
        %b_panel = memref.subview %b[%step, %column] [%depth, $WIDE] [1, 1] : !matrix to !panel
        %c_panel = memref.subview %c[%top, %column] [%height, $WIDE] [1, 1] : !matrix to !panel
        func.call @$PACKED(%a_block, %b_panel, %c_panel) : (!strided, !panel, !panel) -> ()
      }
      %b_rest = memref.subview %b[%step, %whole] [%depth, %loose] [1, 1] : !matrix to !matrix
      %c_rest = memref.subview %c[%top, %whole] [%height, %loose] [1, 1] : !matrix to !matrix
      func.call @$UNPACKED(%a_block, %b_rest, %c_rest, %clears) : (!strided, !matrix, !matrix, i1) -> ()
    }
  }
  return
}
