// Programs in dialects that irkit does not know. The tests put them into generic form with mlir-opt.

func.func @loops(%t: tensor<8xf32>, %n: index, %p: i1) -> (tensor<8xf32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %t, %sum = %c0) -> (tensor<8xf32>, index) {
    %open = tensor.cast %acc : tensor<8xf32> to tensor<?xf32>
    %x = tensor.extract %open[%i] : tensor<?xf32>
    %y = scf.if %p -> f32 {
      %z = arith.mulf %x, %x fastmath<fast> : f32
      scf.yield %z : f32
    } else {
      scf.yield %x : f32
    }
    %next = tensor.insert %y into %acc[%i] : tensor<8xf32>
    %more = arith.addi %sum, %i : index
    scf.yield %next, %more : tensor<8xf32>, index
  }
  scf.if %p {
  }
  return %r#0, %r#1 : tensor<8xf32>, index
}

// -----
func.func @branches(%p: i1, %k: i32, %m: memref<4xf32>) -> memref<?xf32> {
  cf.cond_br %p, ^define, ^define
^use(%j: i32):
  cf.assert %p, "a \"quoted\" <script> \\ message\0A"
  cf.switch %j : i32, [default: ^end, 7: ^use(%k : i32)]
^define:
  %open = memref.cast %m : memref<4xf32> to memref<?xf32>
  cf.br ^use(%k : i32)
^end:
  return %open : memref<?xf32>
}

// -----
#tiles = affine_map<(i, j)[s] -> (i floordiv 2, j mod 4 + s, -i + 3, (i + j) ceildiv 2)>
#inside = affine_set<(i)[n] : (i - 1 >= 0, n - i >= 0, i - n * 2 >= 0, i mod 2 == 0)>
func.func @affine(%m: memref<8x8xf32>, %tiled: memref<8x8xf32, #tiles>, %n: index,
                  %rows: memref<4x4xf32, affine_map<(i, j) -> (i * 8 + j + 2)>>) {
  affine.for %i = 0 to min affine_map<()[s] -> (s, 8)>()[%n] step 2 {
    affine.if #inside(%i)[%n] {
      %x = affine.load %m[%i, %i floordiv 2 + 1] : memref<8x8xf32>
      affine.store %x, %m[0, %i] : memref<8x8xf32>
    }
  }
  %row = memref.subview %rows[1, 0] [1, 4] [1, 1]
    : memref<4x4xf32, affine_map<(i, j) -> (i * 8 + j + 2)>> to memref<4xf32, strided<[1], offset: 10>>
  return
}

// -----
func.func @vectors(%m: memref<?x?xf32>, %i: index, %s: vector<[4]xf32>, %v: memref<2xvector<4xf32>>) -> f32 {
  %pad = arith.constant 0.1 : f32
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %read = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true]} : memref<?x?xf32>, vector<4xf32>
  %loaded = memref.load %v[%i] : memref<2xvector<4xf32>>
  %mixed = vector.shuffle %read, %loaded [0, 5, 2, 7] : vector<4xf32>, vector<4xf32>
  %sum = vector.reduction <add>, %mixed : vector<4xf32> into f32
  return %sum : f32
}

// -----
#id = affine_map<(i, j) -> (i, j)>
func.func @structured(%a: tensor<2x2xf32>, %b: tensor<2x2xi8>, %c: tensor<2x2xi32>, %x: f32,
                      %z: tensor<2x2xcomplex<f32>>, %m: memref<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>) {
  %e = tensor.empty() : tensor<2x2xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<2x2xf32>) -> tensor<2x2xf32>
  %g = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<2x2xf32>) outs(%f : tensor<2x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %y = math.exp %in : f32
    linalg.yield %y : f32
  } -> tensor<2x2xf32>
  %h = linalg.matmul ins(%b, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  %k = linalg.matmul ins(%z, %z : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
                     outs(%z : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  %u = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%b : tensor<2x2xi8>) outs(%h : tensor<2x2xi32>)
    -> tensor<2x2xi32>
  linalg.matmul ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  %p = tensor.pad %a low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x2xf32> to tensor<3x3xf32>
  %copy = bufferization.alloc_tensor() copy(%g) : tensor<2x2xf32>
  return %copy, %u : tensor<2x2xf32>, tensor<2x2xi32>
}

// -----
func.func @transposed(%a: tensor<3x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %a : tensor<3x2xf32>, tensor<3x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
llvm.mlir.global internal constant @greeting("h\C3\A9llo\00") {addr_space = 0 : i32}
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @first(%s: !llvm.struct<"pair", (i32, array<2 x f32>)>) -> i32 {
  %x = llvm.extractvalue %s[0] : !llvm.struct<"pair", (i32, array<2 x f32>)>
  %p = llvm.mlir.addressof @greeting : !llvm.ptr
  %q = llvm.getelementptr %p[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %n = llvm.call @printf(%q) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return %n : i32
}

// -----
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @helper() {
      return
    }
    gpu.func @touch(%m: memref<?xf32, #gpu.address_space<global>>) kernel {
      %i = gpu.thread_id x
      %x = memref.load %m[%i] : memref<?xf32, #gpu.address_space<global>>
      func.call @helper() : () -> ()
      gpu.return
    }
  }
  func.func @launch(%m: memref<?xf32, #gpu.address_space<global>>, %n: index) {
    gpu.launch_func @kernels::@touch blocks in (%n, %n, %n) threads in (%n, %n, %n)
      args(%m : memref<?xf32, #gpu.address_space<global>>)
    return
  }
}

// -----
memref.global "private" constant @table : memref<2xi8> = dense<[1, -1]> {alignment = 8}
func.func @constants() -> (tensor<2xi32>, tensor<2x2xf32>, complex<f32>, i128, f80, f8E5M2, i1, tensor<2xi1>) {
  %r = arith.constant dense_resource<blob> : tensor<2xi32>
  %d = arith.constant dense<[[1.5, -2.0], [0x7FC00000, 1.0e-9]]> : tensor<2x2xf32>
  %s = arith.constant sparse<[[0, 1]], [3.0]> : tensor<2x2xf32>
  %c = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %wide = arith.constant -170141183460469231731687303715884105728 : i128
  %long = arith.constant 0.1 : f80
  %tiny = arith.constant 0.5 : f8E5M2
  %yes = arith.constant true
  %mask = arith.constant dense<[true, false]> : tensor<2xi1>
  return %r, %d, %c, %wide, %long, %tiny, %yes, %mask
    : tensor<2xi32>, tensor<2x2xf32>, complex<f32>, i128, f80, f8E5M2, i1, tensor<2xi1>
}
{-#
  dialect_resources: { builtin: { blob: "0x040000000100000002000000" } }
#-}

// -----
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func private @types(tensor<?x4xf32, #csr>, tensor<2x!quant.uniform<i8:f32, 0.5:-1>>, tuple<i32, tensor<?xf32>>,
                         none, (i32) -> (() -> ()), memref<2xmemref<?xf32>>, memref<f32, 3 : i32>, tensor<2xf32, 1.5>)

// -----
module @outer attributes {"t.odd key" = [1, 2.5, 2.5 : f32, "s" : i32, unit, {a = @x::@y}, i32], t.flags = array<i1: true>,
                          t.d = distinct[0]<42 : i8>, t.l = loc("a.py":1:2), t.e = array<f32: 1.5>} {
  module @inner {
    func.func @"same name"(%x: f32 {t.note = "é"} loc("x")) -> (f32 {t.out}) attributes {t.pure} {
      return %x : f32 loc(fused<"why">["a.py":3:4, callsite("f" at "b.py":5:6)])
    }
  }
  func.func @"same name"() {
    %f = func.constant @"same name" : () -> ()
    func.call_indirect %f() : () -> ()
    return
  }
}

// -----
%early = "demo.use"(%late) : (i32) -> i32
%late = "demo.graph"() ({
  %a = "demo.node"(%b) : (i32) -> i32
  %b = "demo.node"(%a) <{weight = 2 : i8}> : (i32) -> i32
}, {}, {
^empty:
}) {kind = #demo.kind<"a > b", [(1)]>} : () -> i32
%same = builtin.unrealized_conversion_cast %late : i32 to !demo<"odd type">
