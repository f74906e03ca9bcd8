// One function for each way of using an op. tests/test_judge_runner.py runs each on irkit and as compiled code.

func.func @constants() -> (tensor<2x2xi8>, tensor<3xbf16>, tensor<2x3xf32>, tensor<3xi1>, i4) {
  %a = arith.constant dense<[[1, -2], [3, 127]]> : tensor<2x2xi8>
  %b = arith.constant dense<0.1> : tensor<3xbf16>
  %c = arith.constant dense<[[0.5, -0.0, 1.0e30], [2.0, 3.0, 4.0]]> : tensor<2x3xf32>
  %d = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %e = arith.constant -3 : i4
  return %a, %b, %c, %d, %e : tensor<2x2xi8>, tensor<3xbf16>, tensor<2x3xf32>, tensor<3xi1>, i4
}

// -----

func.func @elements(%t: tensor<?x3xf32>, %i: index, %x: f32, %u: tensor<*xi32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<2xf32>, index, index) {
  %c0 = arith.constant 0 : index
  %old = tensor.extract %t[%i, %c0] : tensor<?x3xf32>
  %new = tensor.insert %x into %t[%i, %i] : tensor<?x3xf32>
  %pair = tensor.from_elements %old, %x : tensor<2xf32>
  %rank = tensor.rank %u : tensor<*xi32>
  %size = tensor.dim %t, %c0 : tensor<?x3xf32>
  return %t, %new, %pair, %rank, %size : tensor<?x3xf32>, tensor<?x3xf32>, tensor<2xf32>, index, index
}

// -----

func.func @slices(%t: tensor<?x6xi16>, %i: index, %n: index) -> (tensor<?xi16>, tensor<?x6xi16>, tensor<?xi16>) {
  %column = tensor.extract_slice %t[0, %i] [%n, 1] [2, 1] : tensor<?x6xi16> to tensor<?xi16>
  %moved = tensor.insert_slice %column into %t[1, 0] [1, %n] [1, 2] : tensor<?xi16> into tensor<?x6xi16>
  %blank = bufferization.alloc_tensor(%n) : tensor<?xi16>
  %copy = bufferization.materialize_in_destination %column in %blank : (tensor<?xi16>, tensor<?xi16>) -> tensor<?xi16>
  return %column, %moved, %copy : tensor<?xi16>, tensor<?x6xi16>, tensor<?xi16>
}

// -----

func.func @regroup(%t: tensor<?x4x3xf32>, %rows: index) -> (tensor<?x2x3xf32>, tensor<4xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x4x3xf32> into tensor<?x3xf32>
  %wide = tensor.expand_shape %flat [[0, 1], [2]] output_shape [%rows, 2, 3] : tensor<?x3xf32> into tensor<?x2x3xf32>
  %part = tensor.extract_slice %t[0, 1, 1] [1, 2, 2] [1, 1, 1] : tensor<?x4x3xf32> to tensor<2x2xf32>
  %row = tensor.collapse_shape %part [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return %wide, %row : tensor<?x2x3xf32>, tensor<4xf32>
}

// -----

func.func @pad_and_join(%t: tensor<?x2xi32>, %u: tensor<?x5xi32>, %low: index) -> tensor<?x5xi32> {
  %padded = tensor.pad %t low[%low, 1] high[1, 2] {
  ^bb0(%i: index, %j: index):
    %place = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %number = arith.index_cast %place : index to i32
    tensor.yield %number : i32
  } : tensor<?x2xi32> to tensor<?x5xi32>
  %joined = tensor.concat dim(0) %padded, %u, %padded : (tensor<?x5xi32>, tensor<?x5xi32>, tensor<?x5xi32>) -> tensor<?x5xi32>
  return %joined : tensor<?x5xi32>
}

// -----

func.func @views(%m: memref<4x6xf32, strided<[?, ?], offset: ?>>, %x: f32, %i: index) -> (f32, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32, strided<[?, ?], offset: ?>> to memref<6x4xf32, strided<[?, ?], offset: ?>>
  %row = memref.subview %turned[%i, 1] [1, 2] [1, 2] : memref<6x4xf32, strided<[?, ?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  %old = memref.load %row[%c0] : memref<2xf32, strided<[?], offset: ?>>
  memref.store %x, %row[%c0] : memref<2xf32, strided<[?], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %row : memref<2xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  %c1 = arith.constant 1 : index
  memref.store %old, %again[%c1] : memref<?xf32, strided<[?], offset: ?>>
  %any = memref.cast %m : memref<4x6xf32, strided<[?, ?], offset: ?>> to memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %dim = memref.dim %again, %c0 : memref<?xf32, strided<[?], offset: ?>>
  return %old, %offset, %stride, %rank, %dim : f32, index, index, index, index
}

// -----

func.func @reshaped_views(%m: memref<?x2x3xi32>, %out: memref<?x3x2xi32>, %n: index) {
  %flat = memref.collapse_shape %m [[0], [1, 2]] : memref<?x2x3xi32> into memref<?x6xi32>
  %wide = memref.expand_shape %flat [[0], [1, 2]] output_shape [%n, 3, 2] : memref<?x6xi32> into memref<?x3x2xi32>
  %stack = memref.alloca(%n) : memref<?x3x2xi32>
  %heap = memref.alloc(%n) : memref<?x3x2xi32>
  memref.copy %wide, %stack : memref<?x3x2xi32> to memref<?x3x2xi32>
  memref.copy %stack, %heap : memref<?x3x2xi32> to memref<?x3x2xi32>
  memref.copy %heap, %out : memref<?x3x2xi32> to memref<?x3x2xi32>
  memref.dealloc %heap : memref<?x3x2xi32>
  return
}

// -----

memref.global "private" constant @table : memref<3xi32> = dense<[7, 8, 9]>
memref.global "private" @total : memref<i32> = dense<100>
func.func private @add(%i: index) -> i32 {
  %table = memref.get_global @table : memref<3xi32>
  %total = memref.get_global @total : memref<i32>
  %a = memref.load %table[%i] : memref<3xi32>
  %b = memref.load %total[] : memref<i32>
  %sum = arith.addi %a, %b : i32
  memref.store %sum, %total[] : memref<i32>
  return %sum : i32
}
func.func @globals(%i: index, %j: index) -> (i32, i32) {
  %first = call @add(%i) : (index) -> i32
  %second = call @add(%j) : (index) -> i32
  return %first, %second : i32, i32
}

// -----

func.func @bridge(%m: memref<3xf32>, %t: tensor<3xf32>, %out: memref<3xf32>) -> tensor<3xf32> {
  %seen = bufferization.to_tensor %m restrict : memref<3xf32> to tensor<3xf32>
  %sum = arith.addf %seen, %t : tensor<3xf32>
  %buffer = bufferization.to_buffer %sum read_only : tensor<3xf32> to memref<3xf32>
  memref.copy %buffer, %out : memref<3xf32> to memref<3xf32>
  return %sum : tensor<3xf32>
}

// -----

func.func @affine(%a: index, %b: index) -> (index, index, index) {
  %x = affine.apply affine_map<(d)[s] -> ((d - 7) floordiv 3 + ((s - 9) ceildiv 4) * 100 + ((d - 6) mod 5) * 10000)>(%a)[%b]
  %y = affine.min affine_map<(d)[s] -> (3, s - d)>(%a)[%b]
  %z = affine.max affine_map<(d)[s] -> (d * 2, s, 1)>(%a)[%b]
  return %x, %y, %z : index, index, index
}

// -----

func.func @control(%n: index, %step: index, %x: f32, %low: i8) -> (f32, index, i8, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  %sum, %last = scf.for %i = %n to %c40 step %step iter_args(%total = %x, %before = %c0) -> (f32, index) {
    %rest = arith.remui %i, %c3 : index
    %is_third = arith.cmpi eq, %rest, %c0 : index
    %next = scf.if %is_third -> f32 {
      %twice = arith.addf %total, %total : f32
      scf.yield %twice : f32
    } else {
      %less = arith.subf %total, %x : f32
      scf.yield %less : f32
    }
    scf.yield %next, %i : f32, index
  }
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %high = arith.constant 200 : i8
  %bits:2 = scf.while (%left = %low, %count = %zero) : (i8, i8) -> (i8, i8) {
    %more = arith.cmpi ne, %left, %zero : i8
    scf.condition(%more) %count, %left : i8, i8
  } do {
  ^bb0(%count: i8, %left: i8):
    %half = arith.shrui %left, %one : i8
    %counted = arith.addi %count, %one : i8
    scf.yield %half, %counted : i8, i8
  }
  %wrapped = scf.for unsigned %k = %low to %high step %one iter_args(%total = %zero) -> i8 : i8 {
    %next = arith.addi %total, %k : i8
    scf.yield %next : i8
  }
  return %sum, %last, %bits#0, %wrapped : f32, index, i8, i8
}

// -----

// The first nest runs as lanes, with its middle loop in order. Each trip of the second reads what the one before wrote.
func.func @loops_on_memory(%a: memref<5x7xf32>, %b: memref<7x4xf32>, %c: memref<5x4xf32>, %running: memref<9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %k = %c0 to %c7 step %c1 {
      %x = memref.load %a[%i, %k] : memref<5x7xf32>
      scf.for %j = %c0 to %c4 step %c1 {
        %y = memref.load %b[%k, %j] : memref<7x4xf32>
        %z = memref.load %c[%i, %j] : memref<5x4xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %z, %product : f32
        memref.store %sum, %c[%i, %j] : memref<5x4xf32>
      }
    }
  }
  scf.for %i = %c1 to %c7 step %c1 {
    %before = arith.subi %i, %c1 : index
    %x = memref.load %running[%before] : memref<9xf32>
    %y = memref.load %running[%i] : memref<9xf32>
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %running[%i] : memref<9xf32>
  }
  return
}

// -----

func.func @tiles(%t: tensor<4x6xf32>, %a: tensor<4x6xf32>, %b: tensor<6x4xf32>) -> (tensor<4x6xf32>, tensor<6x4xf32>, tensor<4x6xf32>) {
  %r:2 = scf.forall (%i, %j) = (0, 2) to (4, 6) step (2, 2) shared_outs(%x = %a, %y = %b) -> (tensor<4x6xf32>, tensor<6x4xf32>) {
    %tile = tensor.extract_slice %t[%i, %j] [2, 2] [1, 1] : tensor<4x6xf32> to tensor<2x2xf32>
    %negated = arith.negf %tile : tensor<2x2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %y[%j, %i] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<6x4xf32>
      tensor.parallel_insert_slice %negated into %x[%i, %j] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x6xf32>
    }
  }
  return %r#0, %r#1, %a : tensor<4x6xf32>, tensor<6x4xf32>, tensor<4x6xf32>
}

// -----

func.func @argmax(%t: tensor<3x9xf32>, %best: tensor<3xf32>, %where: tensor<3xi32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %r:2 = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>]}
      ins(%t : tensor<3x9xf32>) outs(%best, %where : tensor<3xf32>, tensor<3xi32>) {
  ^bb0(%x: f32, %top: f32, %at: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %is_better = arith.cmpf ogt, %x, %top : f32
    %new_top = arith.select %is_better, %x, %top : f32
    %new_at = arith.select %is_better, %here, %at : i32
    linalg.yield %new_top, %new_at : f32, i32
  } -> (tensor<3xf32>, tensor<3xi32>)
  return %r#0, %r#1 : tensor<3xf32>, tensor<3xi32>
}

// -----

func.func @odd_maps(%t: tensor<3x2xi32>, %at: tensor<6xindex>, %table: tensor<8xi32>, %out: tensor<6xi32>, %spread: tensor<8xi32>, %k: tensor<3xi32>) -> (tensor<6xi32>, tensor<8xi32>) {
  %gathered = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> (i floordiv 2, i mod 2)>, affine_map<(i) -> (5 - i)>, affine_map<(i) -> (i)>]}
      ins(%t, %at : tensor<3x2xi32>, tensor<6xindex>) outs(%out : tensor<6xi32>) {
  ^bb0(%x: i32, %place: index, %old: i32):
    %y = tensor.extract %table[%place] : tensor<8xi32>
    %sum = arith.addi %x, %y : i32
    linalg.yield %sum : i32
  } -> tensor<6xi32>
  %scattered = linalg.generic {iterator_types = ["reduction", "reduction"],
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i + j)>]}
      ins(%gathered, %k : tensor<6xi32>, tensor<3xi32>) outs(%spread : tensor<8xi32>) {
  ^bb0(%x: i32, %w: i32, %old: i32):
    %is_less = arith.cmpi slt, %x, %w : i32
    %new = scf.if %is_less -> i32 {
      %difference = arith.subi %x, %old : i32
      scf.yield %difference : i32
    } else {
      scf.yield %w : i32
    }
    linalg.yield %new : i32
  } -> tensor<8xi32>
  return %gathered, %scattered : tensor<6xi32>, tensor<8xi32>
}

// -----

// Long sums, which round differently in any other order.
func.func @sums(%t: tensor<300x2xf32>, %h: tensor<40x3xf16>, %b: tensor<40xbf16>, %all: tensor<f32>, %columns: tensor<2xf32>, %halves: tensor<3xf16>, %half: tensor<f16>, %brain: tensor<bf16>)
    -> (tensor<f32>, tensor<2xf32>, tensor<3xf16>, tensor<f16>, tensor<bf16>, tensor<f32>) {
  %0 = linalg.reduce { arith.addf } ins(%t : tensor<300x2xf32>) outs(%all : tensor<f32>) dimensions = [0, 1]
  %1 = linalg.reduce { arith.addf } ins(%t : tensor<300x2xf32>) outs(%columns : tensor<2xf32>) dimensions = [0]
  %2 = linalg.reduce { arith.addf } ins(%h : tensor<40x3xf16>) outs(%halves : tensor<3xf16>) dimensions = [0]
  %3 = linalg.reduce { arith.addf } ins(%h : tensor<40x3xf16>) outs(%half : tensor<f16>) dimensions = [0, 1]
  %4 = linalg.reduce { arith.addf } ins(%b : tensor<40xbf16>) outs(%brain : tensor<bf16>) dimensions = [0]
  %5 = linalg.reduce { arith.minimumf } ins(%t : tensor<300x2xf32>) outs(%all : tensor<f32>) dimensions = [0, 1]
  return %0, %1, %2, %3, %4, %5 : tensor<f32>, tensor<2xf32>, tensor<3xf16>, tensor<f16>, tensor<bf16>, tensor<f32>
}

// -----

func.func @rearrange(%t: tensor<?x2x3xi8>, %turned: tensor<3x?x2xi8>, %v: tensor<2xi8>, %wide: tensor<3x?x2xf32>, %x: i8) -> (tensor<3x?x2xf32>, tensor<3x?x2xi8>) {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %turned, %c1 : tensor<3x?x2xi8>
  %blank = tensor.empty(%n) : tensor<3x?x2xi8>
  %0 = linalg.transpose ins(%t : tensor<?x2x3xi8>) outs(%turned : tensor<3x?x2xi8>) permutation = [2, 0, 1]
  %1 = linalg.broadcast ins(%v : tensor<2xi8>) outs(%blank : tensor<3x?x2xi8>) dimensions = [0, 1]
  %2 = linalg.map { arith.subi } ins(%0, %1 : tensor<3x?x2xi8>, tensor<3x?x2xi8>) outs(%blank : tensor<3x?x2xi8>)
  %3 = linalg.copy ins(%2 : tensor<3x?x2xi8>) outs(%wide : tensor<3x?x2xf32>) -> tensor<3x?x2xf32>
  %4 = linalg.fill ins(%x : i8) outs(%blank : tensor<3x?x2xi8>) -> tensor<3x?x2xi8>
  %5 = linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%4, %2 : tensor<3x?x2xi8>, tensor<3x?x2xi8>) outs(%blank : tensor<3x?x2xi8>) -> tensor<3x?x2xi8>
  return %3, %5 : tensor<3x?x2xf32>, tensor<3x?x2xi8>
}

// -----

func.func @contractions(%a: tensor<4x3xi8>, %b: tensor<4x2xi8>, %c: tensor<3x2xi32>) -> (tensor<3x2xi32>, tensor<3x2xi32>) {
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<4x3xi8>, tensor<4x2xi8>) outs(%c : tensor<3x2xi32>) -> tensor<3x2xi32>
  %1 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<4x3xi8>, tensor<4x2xi8>) outs(%c : tensor<3x2xi32>) -> tensor<3x2xi32>
  return %0, %1 : tensor<3x2xi32>, tensor<3x2xi32>
}
