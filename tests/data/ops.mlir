// Scalars, their flags, and the same ops on tensors.
func.func @scalars(%i: i32, %n: index, %x: f32, %t: tensor<?x2xf32>, %c: i1) {
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %1 = arith.divsi %i, %0 exact : i32
  %2 = arith.cmpi ult, %n, %n : index
  %3 = arith.mulf %x, %x fastmath<nnan,ninf> : f32
  %4 = arith.cmpf uno, %t, %t : tensor<?x2xf32>
  %5 = arith.select %4, %t, %t : tensor<?x2xi1>, tensor<?x2xf32>
  %6 = arith.select %c, %t, %t {note = "kept"} : tensor<?x2xf32>
  %7 = arith.truncf %x downward : f32 to bf16
  %8 = arith.trunci %i overflow<nsw> : i32 to i8
  %9 = arith.index_castui %n : index to i32
  %sum, %carry = arith.addui_extended %i, %i : i32, i1
  %low, %high = arith.mulsi_extended %i, %i : i32
  %10 = math.fpowi %x, %i : f32, i32
  %11 = math.fma %x, %x, %3 fastmath<fast> : f32
  %12 = math.isnan %t : tensor<?x2xf32>
  return
}
// -----
// Constants.
memref.global "private" constant @table : memref<2x2xi8> = dense<[[1, -2], [255, 4]]> {alignment = 16 : i64}
memref.global @scratch : memref<3xf16> = uninitialized
memref.global "private" @elsewhere : memref<i1>
func.func @constants() {
  %0 = arith.constant dense<0.5> : tensor<3x4xf32>
  %1 = arith.constant dense<[true, false]> : tensor<2xi1>
  %2 = arith.constant dense<"0x0000803F000000C0"> : tensor<2xf32>
  %3 = arith.constant dense<[0x7FC0, -0.0]> : tensor<2xbf16>
  %4 = arith.constant dense<> : tensor<0x3xindex>
  %5 = arith.constant dense<[[7], [7]]> : tensor<2x1xi3>
  %6 = arith.constant sparse<[[0, 1], [2, 0]], [1.5, 2.5]> : tensor<3x2xf64>
  %7 = arith.constant sparse<> : tensor<4xi32>
  %8 = memref.get_global @table : memref<2x2xi8>
  return
}
// -----
// Tensors.
func.func @tensors(%t: tensor<?x3x4xf32>, %u: tensor<*xf32>, %x: f32, %n: index) {
  %0 = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x3x4xf32> into tensor<?x4xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [%n, 2, 2] : tensor<?x4xf32> into tensor<?x2x2xf32>
  %2 = tensor.pad %0 nofold low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x4xf32> to tensor<?x7xf32>
  %3 = tensor.concat dim(1) %0, %2 : (tensor<?x4xf32>, tensor<?x7xf32>) -> tensor<?x11xf32>
  %4 = tensor.insert %x into %3[%n, %n] : tensor<?x11xf32>
  %5 = tensor.from_elements %x : tensor<1x1xf32>
  %6 = tensor.collapse_shape %5 [] : tensor<1x1xf32> into tensor<f32>
  %new = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %7 = tensor.rank %u : tensor<*xf32>
  %8 = bufferization.to_buffer %6 read_only : tensor<f32> to memref<f32>
  %9 = bufferization.to_tensor %8 restrict writable : memref<f32> to tensor<f32>
  return
}
// -----
// Views.
func.func @views(%m: memref<2x3x4xf32, strided<[24, 4, 1], offset: ?>>, %n: index, %row: memref<6xf32, strided<[1]>>) {
  %rows = memref.expand_shape %row [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1]>> into memref<2x3xf32>
  %0 = memref.collapse_shape %m [[0], [1, 2]] : memref<2x3x4xf32, strided<[24, 4, 1], offset: ?>> into memref<2x12xf32, strided<[24, 1], offset: ?>>
  %1 = memref.expand_shape %0 [[0], [1, 2]] output_shape [2, 6, 2] : memref<2x12xf32, strided<[24, 1], offset: ?>> into memref<2x6x2xf32, strided<[24, 2, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %0 : memref<2x12xf32, strided<[24, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  %2 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1], strides: [2] : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
  %3 = memref.alloca(%n) {alignment = 8 : i64} : memref<?xi8>
  %4 = memref.rank %3 : memref<?xi8>
  memref.dealloc %2 : memref<?xf32, strided<[2], offset: ?>>
  return
}
// -----
// Bodies that are written out.
#row = affine_map<(i, j) -> (i)>
func.func @bodies(%a: tensor<?x4xf32>, %b: tensor<?xf32>, %k: tensor<?xindex>, %m: memref<4xf32>) {
  %0:2 = linalg.generic {doc = "sum", indexing_maps = [affine_map<(i, j) -> (i, j)>, #row, #row], iterator_types = ["parallel", "reduction"]} ins(%a : tensor<?x4xf32>) outs(%b, %k : tensor<?xf32>, tensor<?xindex>) attrs = {note} {
  ^bb0(%x: f32, %sum: f32, %last: index):
    %j = linalg.index 1 : index
    %more = arith.addf %x, %sum : f32
    linalg.yield %more, %j : f32, index
  } -> (tensor<?xf32>, tensor<?xindex>)
  %1 = linalg.map { arith.subf {fastmath = #arith.fastmath<nsz>} } ins(%b, %0#0 : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>)
  linalg.map ins(%m : memref<4xf32>) outs(%m : memref<4xf32>) (%x: f32, %old: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  %2 = linalg.reduce { arith.subf } ins(%a : tensor<?x4xf32>) outs(%b : tensor<?xf32>) dimensions = [1]
  %3 = linalg.reduce ins(%a : tensor<?x4xf32>) outs(%b : tensor<?xf32>) dimensions = [1] (%x: f32, %rest: f32) {
    %y = arith.subf %x, %rest : f32
    linalg.yield %y : f32
  }
  return
}
// -----
// Bodies that a name implies.
func.func @named(%a: tensor<2x3x4xf32>, %b: tensor<4x2x3xf32>, %c: tensor<4x3xf32>, %d: tensor<3x3xf32>) -> (tensor<4x2x3xf32>, tensor<4x2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<4x3xf32>) {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<4x2x3xf32>) permutation = [2, 0, 1]
  %1 = linalg.broadcast ins(%c : tensor<4x3xf32>) outs(%b : tensor<4x2x3xf32>) dimensions = [1]
  %2 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%c, %c : tensor<4x3xf32>, tensor<4x3xf32>) outs(%d : tensor<3x3xf32>) -> tensor<3x3xf32>
  %3 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%c, %c : tensor<4x3xf32>, tensor<4x3xf32>) outs(%d : tensor<3x3xf32>) -> tensor<3x3xf32>
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%c, %c : tensor<4x3xf32>, tensor<4x3xf32>) outs(%c : tensor<4x3xf32>) -> tensor<4x3xf32>
  return %0, %1, %2, %3, %4 : tensor<4x2x3xf32>, tensor<4x2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<4x3xf32>
}
// -----
// Loops and branches.
func.func @control(%n: index, %i: i32, %c: i1, %t: tensor<?xf32>, %m: memref<?xi32>) {
  %0:2 = scf.for %k = %n to %n step %n iter_args(%a = %t, %b = %i) -> (tensor<?xf32>, i32) {
    %r = scf.if %c -> (i32) {
      scf.yield %b : i32
    } else {
      scf.yield %i : i32
    }
    scf.yield %a, %r : tensor<?xf32>, i32
  } {note}
  scf.for unsigned %k = %i to %i step %i : i32 {
    scf.if %c {
      memref.store %k, %m[%n] : memref<?xi32>
    }
  }
  %1 = scf.while (%a = %i) : (i32) -> index {
    scf.condition(%c) %n : index
  } do {
  ^bb0(%b: index):
    scf.yield %i : i32
  }
  %2 = scf.forall (%p) in (%n) shared_outs(%out = %t) -> (tensor<?xf32>) {
    %at = affine.apply affine_map<(d)[s] -> (d * 4 - s floordiv 2)>(%p)[%n]
    %size = affine.min affine_map<(d) -> (4, 9 - d)>(%at)
    %most = affine.max affine_map<()[s] -> (0, s mod 3)>()[%n]
    %part = tensor.extract_slice %out[%at] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%at] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  } {mapping = [#gpu.block<x>]}
  scf.forall (%p, %q) = (1, %n) to (8, %n) step (2, 1) {
    memref.store %i, %m[%p] : memref<?xi32>
  }
  return
}
