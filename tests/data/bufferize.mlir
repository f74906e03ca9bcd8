// With no later read, a write is in place
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<5xf32>, %v: f32, %i: index) -> (tensor<5xf32>, f32) {
  %old = tensor.extract %x[%i] : tensor<5xf32>
  %a = linalg.fill ins(%v : f32) outs(%x : tensor<5xf32>) -> tensor<5xf32>
  return %a, %old : tensor<5xf32>, f32
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>, %arg1: f32, %arg2: index) -> (memref<5xf32, strided<[?], offset: ?>>, f32) {
  %0 = memref.load %arg0[%arg2] : memref<5xf32, strided<[?], offset: ?>>
  linalg.fill ins(%arg1 : f32) outs(%arg0 : memref<5xf32, strided<[?], offset: ?>>)
  return %arg0, %0 : memref<5xf32, strided<[?], offset: ?>>, f32
}

// -----
// A later read needs a new buffer, and a fill needs no contents
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<5xf32>, %v: f32, %i: index) -> (tensor<5xf32>, f32) {
  %a = linalg.fill ins(%v : f32) outs(%x : tensor<5xf32>) -> tensor<5xf32>
  %old = tensor.extract %x[%i] : tensor<5xf32>
  return %a, %old : tensor<5xf32>, f32
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>, %arg1: f32, %arg2: index) -> (memref<5xf32>, f32) {
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<5xf32>
  linalg.fill ins(%arg1 : f32) outs(%alloc : memref<5xf32>)
  %0 = memref.load %arg0[%arg2] : memref<5xf32, strided<[?], offset: ?>>
  %cast = memref.cast %alloc : memref<5xf32> to memref<5xf32, strided<[?], offset: ?>>
  return %alloc, %0 : memref<5xf32>, f32
}

// -----
// The analysis alone
// flags: '--one-shot-bufferize=bufferize-function-boundaries test-analysis-only'
func.func @f(%x: tensor<5xf32>, %v: f32, %i: index) -> (tensor<5xf32>, f32) {
  %a = linalg.fill ins(%v : f32) outs(%x : tensor<5xf32>) -> tensor<5xf32>
  %old = tensor.extract %x[%i] : tensor<5xf32>
  return %a, %old : tensor<5xf32>, f32
}
// becomes
func.func @f(%arg0: tensor<5xf32> {bufferization.access = "read"}, %arg1: f32, %arg2: index) -> (tensor<5xf32>, f32) {
  %0 = linalg.fill {__inplace_operands_attr__ = ["none", "false"]} ins(%arg1 : f32) outs(%arg0 : tensor<5xf32>) -> tensor<5xf32>
  %extracted = tensor.extract %arg0[%arg2] {__inplace_operands_attr__ = ["true", "none"]} : tensor<5xf32>
  return {__inplace_operands_attr__ = ["true", "none"]} %0, %extracted : tensor<5xf32>, f32
}

// -----
// A matmul reads its outs, so a read-only one is copied
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<2x2xf32>, %y: tensor<?x2xf32> {bufferization.writable = false}) -> tensor<?x2xf32> {
  %a = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%y : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %a : tensor<?x2xf32>
}
// becomes
func.func @f(%arg0: memref<2x2xf32, strided<[?, ?], offset: ?>>, %arg1: memref<?x2xf32, strided<[?, ?], offset: ?>>) -> memref<?x2xf32> {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg1, %c0 : memref<?x2xf32, strided<[?, ?], offset: ?>>
  %alloc = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x2xf32>
  memref.copy %arg1, %alloc : memref<?x2xf32, strided<[?, ?], offset: ?>> to memref<?x2xf32>
  linalg.matmul ins(%arg0, %arg0 : memref<2x2xf32, strided<[?, ?], offset: ?>>, memref<2x2xf32, strided<[?, ?], offset: ?>>) outs(%alloc : memref<?x2xf32>)
  %cast = memref.cast %alloc : memref<?x2xf32> to memref<?x2xf32, strided<[?, ?], offset: ?>>
  return %alloc : memref<?x2xf32>
}

// -----
// Extract, fill and insert stay in one buffer
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<9xf32>, %v: f32) -> tensor<9xf32> {
  %s = tensor.extract_slice %x[3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  %a = linalg.fill ins(%v : f32) outs(%s : tensor<2xf32>) -> tensor<2xf32>
  %b = tensor.insert_slice %a into %x[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}
// becomes
func.func @f(%arg0: memref<9xf32, strided<[?], offset: ?>>, %arg1: f32) -> memref<9xf32, strided<[?], offset: ?>> {
  %subview = memref.subview %arg0[3] [2] [1] : memref<9xf32, strided<[?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  linalg.fill ins(%arg1 : f32) outs(%subview : memref<2xf32, strided<[?], offset: ?>>)
  %subview_0 = memref.subview %arg0[3] [2] [1] : memref<9xf32, strided<[?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  memref.copy %subview, %subview_0 : memref<2xf32, strided<[?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  return %arg0 : memref<9xf32, strided<[?], offset: ?>>
}

// -----
// An empty is allocated, and the signature learns its layout
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%n: index, %v: f32) -> tensor<?xf32> {
  %e = tensor.empty(%n) : tensor<?xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  return %a : tensor<?xf32>
}
// becomes
func.func @f(%arg0: index, %arg1: f32) -> memref<?xf32> {
  %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
  linalg.fill ins(%arg1 : f32) outs(%alloc : memref<?xf32>)
  %cast = memref.cast %alloc : memref<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %alloc : memref<?xf32>
}

// -----
// Fully dynamic layouts keep the cast before the return
// flags: '--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map'
func.func @f() -> tensor<5xf32> {
  %e = tensor.empty() : tensor<5xf32>
  return %e : tensor<5xf32>
}
// becomes
func.func @f() -> memref<5xf32, strided<[?], offset: ?>> {
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<5xf32>
  %cast = memref.cast %alloc : memref<5xf32> to memref<5xf32, strided<[?], offset: ?>>
  return %cast : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A cast to unranked before the return goes
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<5xf32>) -> tensor<*xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<*xf32>
  return %a : tensor<*xf32>
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>) -> memref<5xf32, strided<[?], offset: ?>> {
  %cast = memref.cast %arg0 : memref<5xf32, strided<[?], offset: ?>> to memref<*xf32>
  return %arg0 : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A slice is copied for a callee that wants offset 0
// flags: '--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map'
func.func private @g(tensor<2xf32>)
func.func @f(%x: tensor<9xf32>, %i: index) {
  %s = tensor.extract_slice %x[%i] [2] [1] : tensor<9xf32> to tensor<2xf32>
  call @g(%s) : (tensor<2xf32>) -> ()
  return
}
// becomes
func.func private @g(memref<2xf32>)
func.func @f(%arg0: memref<9xf32>, %arg1: index) {
  %subview = memref.subview %arg0[%arg1] [2] [1] : memref<9xf32> to memref<2xf32, strided<[1], offset: ?>>
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<2xf32>
  memref.copy %subview, %alloc : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32>
  call @g(%alloc) : (memref<2xf32>) -> ()
  return
}

// -----
// A declaration may write, so what is read later is copied
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func private @g(tensor<5xf32>)
func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {
  call @g(%x) : (tensor<5xf32>) -> ()
  return %x : tensor<5xf32>
}
// becomes
func.func private @g(memref<5xf32, strided<[?], offset: ?>>)
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>) -> memref<5xf32, strided<[?], offset: ?>> {
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<5xf32>
  memref.copy %arg0, %alloc : memref<5xf32, strided<[?], offset: ?>> to memref<5xf32>
  %cast = memref.cast %alloc : memref<5xf32> to memref<5xf32, strided<[?], offset: ?>>
  call @g(%cast) : (memref<5xf32, strided<[?], offset: ?>>) -> ()
  return %arg0 : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A callee that only reads needs no copy
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @g(%x: tensor<5xf32>, %i: index) -> f32 {
  %v = tensor.extract %x[%i] : tensor<5xf32>
  return %v : f32
}
func.func @f(%x: tensor<5xf32>, %i: index) -> (tensor<5xf32>, f32) {
  %v = call @g(%x, %i) : (tensor<5xf32>, index) -> f32
  return %x, %v : tensor<5xf32>, f32
}
// becomes
func.func @g(%arg0: memref<5xf32, strided<[?], offset: ?>>, %arg1: index) -> f32 {
  %0 = memref.load %arg0[%arg1] : memref<5xf32, strided<[?], offset: ?>>
  return %0 : f32
}
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>, %arg1: index) -> (memref<5xf32, strided<[?], offset: ?>>, f32) {
  %0 = call @g(%arg0, %arg1) : (memref<5xf32, strided<[?], offset: ?>>, index) -> f32
  return %arg0, %0 : memref<5xf32, strided<[?], offset: ?>>, f32
}

// -----
// A materialization is a copy
// flags: --one-shot-bufferize=bufferize-function-boundaries
func.func @f(%x: tensor<5xf32>, %y: tensor<5xf32>) -> tensor<5xf32> {
  %a = bufferization.materialize_in_destination %x in %y : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %a : tensor<5xf32>
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>, %arg1: memref<5xf32, strided<[?], offset: ?>>) -> memref<5xf32, strided<[?], offset: ?>> {
  memref.copy %arg0, %arg1 : memref<5xf32, strided<[?], offset: ?>> to memref<5xf32, strided<[?], offset: ?>>
  return %arg1 : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A recursive function keeps the signature that its call relies on
// flags: --one-shot-bufferize=bufferize-function-boundaries
// MLIR 22 differs.
func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {
  %r = call @f(%x) : (tensor<5xf32>) -> tensor<5xf32>
  %e = tensor.empty() : tensor<5xf32>
  return %e : tensor<5xf32>
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[?], offset: ?>>) -> memref<5xf32, strided<[?], offset: ?>> {
  %0 = call @f(%arg0) : (memref<5xf32, strided<[?], offset: ?>>) -> memref<5xf32, strided<[?], offset: ?>>
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<5xf32>
  %cast = memref.cast %alloc : memref<5xf32> to memref<5xf32, strided<[?], offset: ?>>
  return %cast : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A cast that adds the rank stays
// flags: --one-shot-bufferize=bufferize-function-boundaries
// MLIR 22 differs.
func.func @f(%x: tensor<*xf32>) -> tensor<5xf32> {
  %a = tensor.cast %x : tensor<*xf32> to tensor<5xf32>
  return %a : tensor<5xf32>
}
// becomes
func.func @f(%arg0: memref<*xf32>) -> memref<5xf32, strided<[?], offset: ?>> {
  %cast = memref.cast %arg0 : memref<*xf32> to memref<5xf32, strided<[?], offset: ?>>
  return %cast : memref<5xf32, strided<[?], offset: ?>>
}

// -----
// A result that was a memref all along keeps its type
// flags: --one-shot-bufferize=bufferize-function-boundaries
// MLIR 22 differs.
func.func @g(%m: memref<5xf32>) -> memref<?xf32> {
  %a = memref.cast %m : memref<5xf32> to memref<?xf32>
  return %a : memref<?xf32>
}
func.func @f(%m: memref<5xf32>, %i: index) -> memref<7xf32, strided<[1]>> {
  %r = call @g(%m) : (memref<5xf32>) -> memref<?xf32>
  %s = memref.subview %r[0] [7] [1] : memref<?xf32> to memref<7xf32, strided<[1]>>
  return %s : memref<7xf32, strided<[1]>>
}
// stays as it is
// -----
// A buffer in another memory space is copied at the function's boundary.
// flags: --one-shot-bufferize=bufferize-function-boundaries
// MLIR 22 differs.
func.func @f(%x: f32, %i: index) -> tensor<3xf32> {
  %0 = bufferization.alloc_tensor() {memory_space = 2 : i64} : tensor<3xf32>
  %1 = tensor.insert %x into %0[%i] : tensor<3xf32>
  return %1 : tensor<3xf32>
}
// becomes
func.func @f(%x: f32, %i: index) -> memref<3xf32> {
  %far = memref.alloc() {alignment = 64 : i64} : memref<3xf32, 2>
  memref.store %x, %far[%i] : memref<3xf32, 2>
  %near = memref.alloc() {alignment = 64 : i64} : memref<3xf32>
  memref.copy %far, %near : memref<3xf32, 2> to memref<3xf32>
  %cast = memref.cast %near : memref<3xf32> to memref<3xf32, strided<[?], offset: ?>>
  return %near : memref<3xf32>
}
// -----
// A callee's buffer may know less than its tensor did, and still be inserted with a dimension dropped.
// flags: --one-shot-bufferize="bufferize-function-boundaries"
func.func private @three(%t: tensor<?xi8>) -> tensor<3xi8> {
  %0 = tensor.cast %t : tensor<?xi8> to tensor<3xi8>
  return %0 : tensor<3xi8>
}
func.func @f(%t: tensor<?xi8>, %d: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = call @three(%t) : (tensor<?xi8>) -> tensor<3xi8>
  %1 = tensor.insert_slice %0 into %d[1, 0] [1, 3] [1, 1] : tensor<3xi8> into tensor<2x3xi8>
  return %1 : tensor<2x3xi8>
}
// becomes
func.func private @three(%t: memref<?xi8, strided<[?], offset: ?>>) -> memref<?xi8, strided<[?], offset: ?>> {
  %0 = memref.cast %t : memref<?xi8, strided<[?], offset: ?>> to memref<3xi8, strided<[?], offset: ?>>
  return %t : memref<?xi8, strided<[?], offset: ?>>
}
func.func @f(%t: memref<?xi8, strided<[?], offset: ?>>, %d: memref<2x3xi8, strided<[?, ?], offset: ?>>) -> memref<2x3xi8, strided<[?, ?], offset: ?>> {
  %0 = call @three(%t) : (memref<?xi8, strided<[?], offset: ?>>) -> memref<?xi8, strided<[?], offset: ?>>
  %row = memref.subview %d[1, 0] [1, 3] [1, 1] : memref<2x3xi8, strided<[?, ?], offset: ?>> to memref<3xi8, strided<[?], offset: ?>>
  memref.copy %0, %row : memref<?xi8, strided<[?], offset: ?>> to memref<3xi8, strided<[?], offset: ?>>
  return %d : memref<2x3xi8, strided<[?, ?], offset: ?>>
}
// -----
// A transpose in place would overwrite what it has yet to read.
// flags: --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
func.func @f(%t: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.transpose ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) permutation = [1, 0]
  return %0 : tensor<2x2xf32>
}
// becomes
func.func @f(%t: memref<2x2xf32>) -> memref<2x2xf32> {
  %new = memref.alloc() {alignment = 64 : i64} : memref<2x2xf32>
  linalg.transpose ins(%t : memref<2x2xf32>) outs(%new : memref<2x2xf32>) permutation = [1, 0]
  return %new : memref<2x2xf32>
}
