// RUN: rok-offload --gpu
// The large op is replaced, the dynamic one stays in case it is small, and the one on the user's memref is left alone.
func.func @ops(%in: memref<?xf32>, %user: memref<100000xf32>, %x: f32, %at: index, %unused: tensor<f32>) -> f32 {
  %large = memref.alloc() {alignment = 64} : memref<100000xf32>
  linalg.fill ins(%x : f32) outs(%large : memref<100000xf32>)
  linalg.fill ins(%x : f32) outs(%user : memref<100000xf32>)
  %tensor = "rok.tensor_buffer"(%in) : (memref<?xf32>) -> memref<?xf32>
  %dynamic = memref.alloc(%at) {alignment = 64} : memref<?xf32>
  memref.copy %tensor, %dynamic : memref<?xf32> to memref<?xf32>
  %element = memref.load %large[%at] : memref<100000xf32>
  return %element : f32
}

// ----- output -----
func.func @ops(%arg0: memref<?xf32>, %arg1: memref<100000xf32>, %arg2: f32, %arg3: index, %arg4: tensor<f32>) -> f32 {
  %alloc = memref.alloc() {alignment = 64 : i64, rok.on_heap} : memref<100000xf32>
  %c100000 = arith.constant 100000 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c65536 = arith.constant 65536 : index
  %c1_0 = arith.constant 1 : index
  %c1_1 = arith.constant 1 : index
  %c1_i64 = arith.constant 1 : i64
  %0 = llvm.mlir.zero : !llvm.ptr
  %1 = llvm.getelementptr %0[%c1_i64] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(f32)>
  %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
  %3 = arith.index_cast %2 : i64 to index
  %c0_2 = arith.constant 0 : index
  %dim = memref.dim %alloc, %c0_2 : memref<100000xf32>
  %4 = arith.muli %3, %dim : index
  %c2 = arith.constant 2 : index
  %5 = call @rok.offload.2.start(%arg2, %alloc, %4, %c2, %c0, %c65536, %c100000, %c1, %c1_0, %c1_1) {rok.borrows} : (f32, memref<100000xf32>, index, index, index, index, index, index, index, index) -> index
  linalg.fill ins(%arg2 : f32) outs(%arg1 : memref<100000xf32>)
  %alloc_3 = memref.alloc(%arg3) {alignment = 64 : i64, rok.on_heap} : memref<?xf32>
  %c0_4 = arith.constant 0 : index
  %dim_5 = memref.dim %arg0, %c0_4 : memref<?xf32>
  %c1_6 = arith.constant 1 : index
  %c0_7 = arith.constant 0 : index
  %c65536_8 = arith.constant 65536 : index
  %c0_9 = arith.constant 0 : index
  %c2_10 = arith.constant 2 : index
  %c1_i64_11 = arith.constant 1 : i64
  %6 = llvm.mlir.zero : !llvm.ptr
  %7 = llvm.getelementptr %6[%c1_i64_11] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(f32)>
  %8 = llvm.ptrtoint %7 : !llvm.ptr to i64
  %9 = arith.index_cast %8 : i64 to index
  %c0_12 = arith.constant 0 : index
  %dim_13 = memref.dim %arg0, %c0_12 : memref<?xf32>
  %10 = arith.muli %9, %dim_13 : index
  %c1_14 = arith.constant 1 : index
  %c1_i64_15 = arith.constant 1 : i64
  %11 = llvm.mlir.zero : !llvm.ptr
  %12 = llvm.getelementptr %11[%c1_i64_15] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(f32)>
  %13 = llvm.ptrtoint %12 : !llvm.ptr to i64
  %14 = arith.index_cast %13 : i64 to index
  %c0_16 = arith.constant 0 : index
  %dim_17 = memref.dim %alloc_3, %c0_16 : memref<?xf32>
  %15 = arith.muli %14, %dim_17 : index
  %c2_18 = arith.constant 2 : index
  %16 = call @rok.offload.7.start(%arg0, %alloc_3, %10, %c1_14, %15, %c2_18, %c0_7, %c65536_8, %dim_5, %c1_6, %c0_9, %c2_10) {rok.borrows} : (memref<?xf32>, memref<?xf32>, index, index, index, index, index, index, index, index, index, index) -> index
  %c0_19 = arith.constant 0 : index
  %17 = arith.cmpi eq, %16, %c0_19 : index
  scf.if %17 {
    func.call @rok.host_read.10(%arg0) {rok.borrows} : (memref<?xf32>) -> ()
    func.call @rok.host_write.12(%alloc_3) {rok.borrows} : (memref<?xf32>) -> ()
    linalg.copy ins(%arg0 : memref<?xf32>) outs(%alloc_3 : memref<?xf32>)
  } else {
  }
  call @rok.host_read.14(%alloc) {rok.borrows} : (memref<100000xf32>) -> ()
  %18 = memref.load %alloc[%arg3] : memref<100000xf32>
  return %18 : f32
}
// support: @rok_parallel_coordinate
func.func private @rok.offload.2(%arg0: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<internal>, rok.environment = !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, rok.max_threads = 256 : i64} {
  %0 = llvm.load %arg0 : !llvm.ptr -> !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %1 = llvm.extractvalue %0[0] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %2 = llvm.extractvalue %0[1] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %3 = llvm.extractvalue %0[2] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %4 = llvm.extractvalue %0[3] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %5 = llvm.extractvalue %0[4] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %6 = llvm.extractvalue %0[5] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %7 = llvm.extractvalue %0[6] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %8 = llvm.extractvalue %0[7] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %9 = llvm.extractvalue %0[8] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, f32, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %10 = builtin.unrealized_conversion_cast %1 : i64 to index
  %11 = builtin.unrealized_conversion_cast %2 : i64 to index
  %12 = builtin.unrealized_conversion_cast %3 : i64 to index
  %13 = builtin.unrealized_conversion_cast %6 : i64 to index
  %14 = builtin.unrealized_conversion_cast %7 : i64 to index
  %15 = builtin.unrealized_conversion_cast %9 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<100000xf32>
  %c0 = arith.constant 0 : index
  %16 = arith.cmpi ne, %12, %c0 : index
  %17 = llvm.ptrtoint %5 : !llvm.ptr to i64
  %18 = llvm.inttoptr %17 : i64 to !llvm.ptr<1>
  %19 = llvm.addrspacecast %18 : !llvm.ptr<1> to !llvm.ptr
  %20 = builtin.unrealized_conversion_cast %15 : memref<100000xf32> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %21 = llvm.insertvalue %19, %20[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
  %22 = builtin.unrealized_conversion_cast %21 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<100000xf32>
  %c0_0 = arith.constant 0 : index
  %23 = call @rok_parallel_coordinate(%c0_0) : (index) -> index
  %c1024 = arith.constant 1024 : index
  %24 = arith.muli %23, %c1024 : index
  %c3 = arith.constant 3 : index
  %25 = call @rok_parallel_coordinate(%c3) : (index) -> index
  %26 = arith.addi %24, %25 : index
  %c100000 = arith.constant 100000 : index
  %27 = arith.cmpi ult, %26, %c100000 : index
  scf.if %27 {
    %c256 = arith.constant 256 : index
    %c0_1 = arith.constant 0 : index
    %28 = arith.muli %c256, %c0_1 : index
    %29 = arith.addi %26, %28 : index
    %30 = arith.cmpi ult, %29, %c100000 : index
    %31 = arith.select %30, %29, %26 : index
    %c1 = arith.constant 1 : index
    %32 = arith.muli %c256, %c1 : index
    %33 = arith.addi %26, %32 : index
    %34 = arith.cmpi ult, %33, %c100000 : index
    %35 = arith.select %34, %33, %26 : index
    %c2 = arith.constant 2 : index
    %36 = arith.muli %c256, %c2 : index
    %37 = arith.addi %26, %36 : index
    %38 = arith.cmpi ult, %37, %c100000 : index
    %39 = arith.select %38, %37, %26 : index
    %c3_2 = arith.constant 3 : index
    %40 = arith.muli %c256, %c3_2 : index
    %41 = arith.addi %26, %40 : index
    %42 = arith.cmpi ult, %41, %c100000 : index
    %43 = arith.select %42, %41, %26 : index
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %c100000_8 = arith.constant 100000 : index
    %44 = arith.muli %c0_7, %c100000_8 : index
    %45 = arith.addi %44, %31 : index
    %c100000_9 = arith.constant 100000 : index
    %c0_10 = arith.constant 0 : index
    %c1_11 = arith.constant 1 : index
    %reinterpret_cast = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_9], strides: [1] : memref<100000xf32> to memref<?xf32>
    %46 = memref.load %reinterpret_cast[%45] : memref<?xf32>
    %c0_12 = arith.constant 0 : index
    %c100000_13 = arith.constant 100000 : index
    %47 = arith.muli %c0_12, %c100000_13 : index
    %48 = arith.addi %47, %35 : index
    %c100000_14 = arith.constant 100000 : index
    %c0_15 = arith.constant 0 : index
    %c1_16 = arith.constant 1 : index
    %reinterpret_cast_17 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_14], strides: [1] : memref<100000xf32> to memref<?xf32>
    %49 = memref.load %reinterpret_cast_17[%48] : memref<?xf32>
    %c0_18 = arith.constant 0 : index
    %c100000_19 = arith.constant 100000 : index
    %50 = arith.muli %c0_18, %c100000_19 : index
    %51 = arith.addi %50, %39 : index
    %c100000_20 = arith.constant 100000 : index
    %c0_21 = arith.constant 0 : index
    %c1_22 = arith.constant 1 : index
    %reinterpret_cast_23 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_20], strides: [1] : memref<100000xf32> to memref<?xf32>
    %52 = memref.load %reinterpret_cast_23[%51] : memref<?xf32>
    %c0_24 = arith.constant 0 : index
    %c100000_25 = arith.constant 100000 : index
    %53 = arith.muli %c0_24, %c100000_25 : index
    %54 = arith.addi %53, %43 : index
    %c100000_26 = arith.constant 100000 : index
    %c0_27 = arith.constant 0 : index
    %c1_28 = arith.constant 1 : index
    %reinterpret_cast_29 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_26], strides: [1] : memref<100000xf32> to memref<?xf32>
    %55 = memref.load %reinterpret_cast_29[%54] : memref<?xf32>
    %c0_30 = arith.constant 0 : index
    %c100000_31 = arith.constant 100000 : index
    %56 = arith.muli %c0_30, %c100000_31 : index
    %57 = arith.addi %56, %31 : index
    %c100000_32 = arith.constant 100000 : index
    %c0_33 = arith.constant 0 : index
    %c1_34 = arith.constant 1 : index
    %reinterpret_cast_35 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_32], strides: [1] : memref<100000xf32> to memref<?xf32>
    memref.store %8, %reinterpret_cast_35[%57] : memref<?xf32>
    %c0_36 = arith.constant 0 : index
    %c100000_37 = arith.constant 100000 : index
    %58 = arith.muli %c0_36, %c100000_37 : index
    %59 = arith.addi %58, %35 : index
    %c100000_38 = arith.constant 100000 : index
    %c0_39 = arith.constant 0 : index
    %c1_40 = arith.constant 1 : index
    %reinterpret_cast_41 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_38], strides: [1] : memref<100000xf32> to memref<?xf32>
    memref.store %8, %reinterpret_cast_41[%59] : memref<?xf32>
    %c0_42 = arith.constant 0 : index
    %c100000_43 = arith.constant 100000 : index
    %60 = arith.muli %c0_42, %c100000_43 : index
    %61 = arith.addi %60, %39 : index
    %c100000_44 = arith.constant 100000 : index
    %c0_45 = arith.constant 0 : index
    %c1_46 = arith.constant 1 : index
    %reinterpret_cast_47 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_44], strides: [1] : memref<100000xf32> to memref<?xf32>
    memref.store %8, %reinterpret_cast_47[%61] : memref<?xf32>
    %c0_48 = arith.constant 0 : index
    %c100000_49 = arith.constant 100000 : index
    %62 = arith.muli %c0_48, %c100000_49 : index
    %63 = arith.addi %62, %43 : index
    %c100000_50 = arith.constant 100000 : index
    %c0_51 = arith.constant 0 : index
    %c1_52 = arith.constant 1 : index
    %reinterpret_cast_53 = memref.reinterpret_cast %22 to offset: [0], sizes: [%c100000_50], strides: [1] : memref<100000xf32> to memref<?xf32>
    memref.store %8, %reinterpret_cast_53[%63] : memref<?xf32>
  } else {
  }
  return
}
// support: @rok.offload.2.start
// support: @rok_offload_2.name
// support: @rok.ptx
// support: @rok_parallel_offload
func.func private @rok.offload.7(%arg0: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<internal>, rok.environment = !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, rok.max_threads = 256 : i64} {
  %0 = llvm.load %arg0 : !llvm.ptr -> !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
  %1 = llvm.extractvalue %0[0] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %2 = llvm.extractvalue %0[1] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %3 = llvm.extractvalue %0[2] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %4 = llvm.extractvalue %0[3] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %5 = llvm.extractvalue %0[4] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %6 = llvm.extractvalue %0[5] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %7 = llvm.extractvalue %0[6] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %8 = llvm.extractvalue %0[7] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %9 = llvm.extractvalue %0[8] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %10 = llvm.extractvalue %0[9] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %11 = llvm.extractvalue %0[10] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %12 = llvm.extractvalue %0[11] : !llvm.struct<(i64, i64, i64, ptr, ptr, i64, i64, ptr, i64, i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> 
  %13 = builtin.unrealized_conversion_cast %1 : i64 to index
  %14 = builtin.unrealized_conversion_cast %2 : i64 to index
  %15 = builtin.unrealized_conversion_cast %3 : i64 to index
  %16 = builtin.unrealized_conversion_cast %6 : i64 to index
  %17 = builtin.unrealized_conversion_cast %7 : i64 to index
  %18 = builtin.unrealized_conversion_cast %9 : i64 to index
  %19 = builtin.unrealized_conversion_cast %10 : i64 to index
  %20 = builtin.unrealized_conversion_cast %11 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %21 = builtin.unrealized_conversion_cast %12 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %c0 = arith.constant 0 : index
  %22 = arith.cmpi ne, %15, %c0 : index
  %23 = llvm.ptrtoint %5 : !llvm.ptr to i64
  %24 = llvm.inttoptr %23 : i64 to !llvm.ptr<1>
  %25 = llvm.addrspacecast %24 : !llvm.ptr<1> to !llvm.ptr
  %26 = builtin.unrealized_conversion_cast %20 : memref<?xf32> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %27 = llvm.insertvalue %25, %26[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
  %28 = builtin.unrealized_conversion_cast %27 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %29 = llvm.ptrtoint %8 : !llvm.ptr to i64
  %30 = llvm.inttoptr %29 : i64 to !llvm.ptr<1>
  %31 = llvm.addrspacecast %30 : !llvm.ptr<1> to !llvm.ptr
  %32 = builtin.unrealized_conversion_cast %21 : memref<?xf32> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %33 = llvm.insertvalue %31, %32[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
  %34 = builtin.unrealized_conversion_cast %33 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xf32>
  %c0_0 = arith.constant 0 : index
  %35 = call @rok_parallel_coordinate(%c0_0) : (index) -> index
  %c1024 = arith.constant 1024 : index
  %36 = arith.muli %35, %c1024 : index
  %c3 = arith.constant 3 : index
  %37 = call @rok_parallel_coordinate(%c3) : (index) -> index
  %38 = arith.addi %36, %37 : index
  %c0_1 = arith.constant 0 : index
  %dim = memref.dim %28, %c0_1 : memref<?xf32>
  %39 = arith.cmpi ult, %38, %dim : index
  scf.if %39 {
    %c256 = arith.constant 256 : index
    %c0_2 = arith.constant 0 : index
    %40 = arith.muli %c256, %c0_2 : index
    %41 = arith.addi %38, %40 : index
    %42 = arith.cmpi ult, %41, %dim : index
    %43 = arith.select %42, %41, %38 : index
    %c1 = arith.constant 1 : index
    %44 = arith.muli %c256, %c1 : index
    %45 = arith.addi %38, %44 : index
    %46 = arith.cmpi ult, %45, %dim : index
    %47 = arith.select %46, %45, %38 : index
    %c2 = arith.constant 2 : index
    %48 = arith.muli %c256, %c2 : index
    %49 = arith.addi %38, %48 : index
    %50 = arith.cmpi ult, %49, %dim : index
    %51 = arith.select %50, %49, %38 : index
    %c3_3 = arith.constant 3 : index
    %52 = arith.muli %c256, %c3_3 : index
    %53 = arith.addi %38, %52 : index
    %54 = arith.cmpi ult, %53, %dim : index
    %55 = arith.select %54, %53, %38 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    %c0_8 = arith.constant 0 : index
    %c0_9 = arith.constant 0 : index
    %dim_10 = memref.dim %28, %c0_9 : memref<?xf32>
    %56 = arith.muli %c0_8, %dim_10 : index
    %57 = arith.addi %56, %43 : index
    %c0_11 = arith.constant 0 : index
    %dim_12 = memref.dim %28, %c0_11 : memref<?xf32>
    %c0_13 = arith.constant 0 : index
    %c1_14 = arith.constant 1 : index
    %reinterpret_cast = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_12], strides: [1] : memref<?xf32> to memref<?xf32>
    %58 = memref.load %reinterpret_cast[%57] : memref<?xf32>
    %c0_15 = arith.constant 0 : index
    %c0_16 = arith.constant 0 : index
    %dim_17 = memref.dim %28, %c0_16 : memref<?xf32>
    %59 = arith.muli %c0_15, %dim_17 : index
    %60 = arith.addi %59, %43 : index
    %c0_18 = arith.constant 0 : index
    %dim_19 = memref.dim %28, %c0_18 : memref<?xf32>
    %c0_20 = arith.constant 0 : index
    %c1_21 = arith.constant 1 : index
    %reinterpret_cast_22 = memref.reinterpret_cast %28 to offset: [0], sizes: [%dim_19], strides: [1] : memref<?xf32> to memref<?xf32>
    %61 = memref.load %reinterpret_cast_22[%60] : memref<?xf32>
    %c0_23 = arith.constant 0 : index
    %c0_24 = arith.constant 0 : index
    %dim_25 = memref.dim %28, %c0_24 : memref<?xf32>
    %62 = arith.muli %c0_23, %dim_25 : index
    %63 = arith.addi %62, %47 : index
    %c0_26 = arith.constant 0 : index
    %dim_27 = memref.dim %28, %c0_26 : memref<?xf32>
    %c0_28 = arith.constant 0 : index
    %c1_29 = arith.constant 1 : index
    %reinterpret_cast_30 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_27], strides: [1] : memref<?xf32> to memref<?xf32>
    %64 = memref.load %reinterpret_cast_30[%63] : memref<?xf32>
    %c0_31 = arith.constant 0 : index
    %c0_32 = arith.constant 0 : index
    %dim_33 = memref.dim %28, %c0_32 : memref<?xf32>
    %65 = arith.muli %c0_31, %dim_33 : index
    %66 = arith.addi %65, %47 : index
    %c0_34 = arith.constant 0 : index
    %dim_35 = memref.dim %28, %c0_34 : memref<?xf32>
    %c0_36 = arith.constant 0 : index
    %c1_37 = arith.constant 1 : index
    %reinterpret_cast_38 = memref.reinterpret_cast %28 to offset: [0], sizes: [%dim_35], strides: [1] : memref<?xf32> to memref<?xf32>
    %67 = memref.load %reinterpret_cast_38[%66] : memref<?xf32>
    %c0_39 = arith.constant 0 : index
    %c0_40 = arith.constant 0 : index
    %dim_41 = memref.dim %28, %c0_40 : memref<?xf32>
    %68 = arith.muli %c0_39, %dim_41 : index
    %69 = arith.addi %68, %51 : index
    %c0_42 = arith.constant 0 : index
    %dim_43 = memref.dim %28, %c0_42 : memref<?xf32>
    %c0_44 = arith.constant 0 : index
    %c1_45 = arith.constant 1 : index
    %reinterpret_cast_46 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_43], strides: [1] : memref<?xf32> to memref<?xf32>
    %70 = memref.load %reinterpret_cast_46[%69] : memref<?xf32>
    %c0_47 = arith.constant 0 : index
    %c0_48 = arith.constant 0 : index
    %dim_49 = memref.dim %28, %c0_48 : memref<?xf32>
    %71 = arith.muli %c0_47, %dim_49 : index
    %72 = arith.addi %71, %51 : index
    %c0_50 = arith.constant 0 : index
    %dim_51 = memref.dim %28, %c0_50 : memref<?xf32>
    %c0_52 = arith.constant 0 : index
    %c1_53 = arith.constant 1 : index
    %reinterpret_cast_54 = memref.reinterpret_cast %28 to offset: [0], sizes: [%dim_51], strides: [1] : memref<?xf32> to memref<?xf32>
    %73 = memref.load %reinterpret_cast_54[%72] : memref<?xf32>
    %c0_55 = arith.constant 0 : index
    %c0_56 = arith.constant 0 : index
    %dim_57 = memref.dim %28, %c0_56 : memref<?xf32>
    %74 = arith.muli %c0_55, %dim_57 : index
    %75 = arith.addi %74, %55 : index
    %c0_58 = arith.constant 0 : index
    %dim_59 = memref.dim %28, %c0_58 : memref<?xf32>
    %c0_60 = arith.constant 0 : index
    %c1_61 = arith.constant 1 : index
    %reinterpret_cast_62 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_59], strides: [1] : memref<?xf32> to memref<?xf32>
    %76 = memref.load %reinterpret_cast_62[%75] : memref<?xf32>
    %c0_63 = arith.constant 0 : index
    %c0_64 = arith.constant 0 : index
    %dim_65 = memref.dim %28, %c0_64 : memref<?xf32>
    %77 = arith.muli %c0_63, %dim_65 : index
    %78 = arith.addi %77, %55 : index
    %c0_66 = arith.constant 0 : index
    %dim_67 = memref.dim %28, %c0_66 : memref<?xf32>
    %c0_68 = arith.constant 0 : index
    %c1_69 = arith.constant 1 : index
    %reinterpret_cast_70 = memref.reinterpret_cast %28 to offset: [0], sizes: [%dim_67], strides: [1] : memref<?xf32> to memref<?xf32>
    %79 = memref.load %reinterpret_cast_70[%78] : memref<?xf32>
    %c0_71 = arith.constant 0 : index
    %c0_72 = arith.constant 0 : index
    %dim_73 = memref.dim %28, %c0_72 : memref<?xf32>
    %80 = arith.muli %c0_71, %dim_73 : index
    %81 = arith.addi %80, %43 : index
    %c0_74 = arith.constant 0 : index
    %dim_75 = memref.dim %28, %c0_74 : memref<?xf32>
    %c0_76 = arith.constant 0 : index
    %c1_77 = arith.constant 1 : index
    %reinterpret_cast_78 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_75], strides: [1] : memref<?xf32> to memref<?xf32>
    memref.store %61, %reinterpret_cast_78[%81] : memref<?xf32>
    %c0_79 = arith.constant 0 : index
    %c0_80 = arith.constant 0 : index
    %dim_81 = memref.dim %28, %c0_80 : memref<?xf32>
    %82 = arith.muli %c0_79, %dim_81 : index
    %83 = arith.addi %82, %47 : index
    %c0_82 = arith.constant 0 : index
    %dim_83 = memref.dim %28, %c0_82 : memref<?xf32>
    %c0_84 = arith.constant 0 : index
    %c1_85 = arith.constant 1 : index
    %reinterpret_cast_86 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_83], strides: [1] : memref<?xf32> to memref<?xf32>
    memref.store %67, %reinterpret_cast_86[%83] : memref<?xf32>
    %c0_87 = arith.constant 0 : index
    %c0_88 = arith.constant 0 : index
    %dim_89 = memref.dim %28, %c0_88 : memref<?xf32>
    %84 = arith.muli %c0_87, %dim_89 : index
    %85 = arith.addi %84, %51 : index
    %c0_90 = arith.constant 0 : index
    %dim_91 = memref.dim %28, %c0_90 : memref<?xf32>
    %c0_92 = arith.constant 0 : index
    %c1_93 = arith.constant 1 : index
    %reinterpret_cast_94 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_91], strides: [1] : memref<?xf32> to memref<?xf32>
    memref.store %73, %reinterpret_cast_94[%85] : memref<?xf32>
    %c0_95 = arith.constant 0 : index
    %c0_96 = arith.constant 0 : index
    %dim_97 = memref.dim %28, %c0_96 : memref<?xf32>
    %86 = arith.muli %c0_95, %dim_97 : index
    %87 = arith.addi %86, %55 : index
    %c0_98 = arith.constant 0 : index
    %dim_99 = memref.dim %28, %c0_98 : memref<?xf32>
    %c0_100 = arith.constant 0 : index
    %c1_101 = arith.constant 1 : index
    %reinterpret_cast_102 = memref.reinterpret_cast %34 to offset: [0], sizes: [%dim_99], strides: [1] : memref<?xf32> to memref<?xf32>
    memref.store %79, %reinterpret_cast_102[%87] : memref<?xf32>
  } else {
  }
  return
}
// support: @rok.offload.7.start
// support: @rok_offload_7.name
// support: @rok.host_read.10
// support: @rok_parallel_host_read
// support: @rok.host_write.12
// support: @rok_parallel_host_write
// support: @rok.host_read.14
