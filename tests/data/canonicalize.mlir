// erase_dead_op fires
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>, %m: memref<5xf32>, %v: f32, %i: index) {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  memref.store %v, %m[%i] : memref<5xf32>
  return
}
// becomes
func.func @f(%arg0: tensor<5xf32>, %arg1: memref<5xf32>, %arg2: f32, %arg3: index) {
  memref.store %arg2, %arg1[%arg3] : memref<5xf32>
  return
}

// -----
// hoist_constant fires
// flags: --canonicalize
func.func @f(%m: memref<5xf32>, %v: f32) -> (index, index) {
  linalg.fill ins(%v : f32) outs(%m : memref<5xf32>)
  %a = arith.constant 7 : index
  %b = arith.constant 7 : index
  return %a, %b : index, index
}
// becomes
func.func @f(%arg0: memref<5xf32>, %arg1: f32) -> (index, index) {
  %c7 = arith.constant 7 : index
  linalg.fill ins(%arg1 : f32) outs(%arg0 : memref<5xf32>)
  return %c7, %c7 : index, index
}

// -----
// fold_identity_cast fires
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<5xf32>
  return %a : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<5xf32>) -> tensor<5xf32> {
  return %arg0 : tensor<5xf32>
}

// -----
// chained_tensor_cast fires
// flags: --canonicalize
func.func @f(%x: tensor<5x?xf32>) -> tensor<?x7xf32> {
  %a = tensor.cast %x : tensor<5x?xf32> to tensor<*xf32>
  %b = tensor.cast %a : tensor<*xf32> to tensor<?x7xf32>
  return %b : tensor<?x7xf32>
}
// becomes
func.func @f(%arg0: tensor<5x?xf32>) -> tensor<?x7xf32> {
  %cast = tensor.cast %arg0 : tensor<5x?xf32> to tensor<?x7xf32>
  return %cast : tensor<?x7xf32>
}

// -----
// chained_tensor_cast declines: the middle type asserts a size
// flags: --canonicalize
func.func @f(%x: tensor<?x?xf32>) -> tensor<?x7xf32> {
  %a = tensor.cast %x : tensor<?x?xf32> to tensor<5x?xf32>
  %b = tensor.cast %a : tensor<5x?xf32> to tensor<?x7xf32>
  return %b : tensor<?x7xf32>
}
// stays as it is

// -----
// chained_tensor_cast declines: the ends contradict each other
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>) -> tensor<7xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  %b = tensor.cast %a : tensor<?xf32> to tensor<7xf32>
  return %b : tensor<7xf32>
}
// stays as it is

// -----
// fold_empty_tensor_with_cast fires
// flags: --canonicalize
func.func @f(%n: index, %k: index) -> tensor<5x?xf32> {
  %e = tensor.empty(%n, %k) : tensor<?x?xf32>
  %a = tensor.cast %e : tensor<?x?xf32> to tensor<5x?xf32>
  return %a : tensor<5x?xf32>
}
// becomes
func.func @f(%arg0: index, %arg1: index) -> tensor<5x?xf32> {
  %0 = tensor.empty(%arg1) : tensor<5x?xf32>
  return %0 : tensor<5x?xf32>
}

// -----
// replace_empty_tensor_static_shape_dims fires: the encoding survives
// flags: --canonicalize
func.func @f(%n: index) -> tensor<?x?xf32, "tiled"> {
  %c = arith.constant 5 : index
  %e = tensor.empty(%c, %n) : tensor<?x?xf32, "tiled">
  return %e : tensor<?x?xf32, "tiled">
}
// becomes
func.func @f(%arg0: index) -> tensor<?x?xf32, "tiled"> {
  %0 = tensor.empty(%arg0) : tensor<5x?xf32, "tiled">
  %cast = tensor.cast %0 : tensor<5x?xf32, "tiled"> to tensor<?x?xf32, "tiled">
  return %cast : tensor<?x?xf32, "tiled">
}

// -----
// replace_empty_tensor_static_shape_dims declines: no type holds a negative size
// flags: --canonicalize
func.func @f() -> tensor<?xf32> {
  %c = arith.constant -5 : index
  %e = tensor.empty(%c) : tensor<?xf32>
  return %e : tensor<?xf32>
}
// stays as it is

// -----
// fold_static_dim fires
// flags: --canonicalize
func.func @f(%x: tensor<?x7xf32>) -> index {
  %c = arith.constant 1 : index
  %d = tensor.dim %x, %c : tensor<?x7xf32>
  return %d : index
}
// becomes
func.func @f(%arg0: tensor<?x7xf32>) -> index {
  %c7 = arith.constant 7 : index
  return %c7 : index
}

// -----
// fold_static_dim declines: there is no such dimension
// flags: --canonicalize
func.func @f(%x: tensor<?x7xf32>) -> index {
  %c = arith.constant 2 : index
  %d = tensor.dim %x, %c : tensor<?x7xf32>
  return %d : index
}
// stays as it is

// -----
// fold_dim_of_extract_slice fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>, %n: index) -> index {
  %c = arith.constant 0 : index
  %s = tensor.extract_slice %x[2] [%n] [1] : tensor<9xf32> to tensor<?xf32>
  %d = tensor.dim %s, %c : tensor<?xf32>
  return %d : index
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: index) -> index {
  return %arg1 : index
}

// -----
// dim_of_cast fires
// flags: --canonicalize
func.func @f(%x: tensor<?x7xf32>, %i: index) -> index {
  %a = tensor.cast %x : tensor<?x7xf32> to tensor<*xf32>
  %d = tensor.dim %a, %i : tensor<*xf32>
  return %d : index
}
// becomes
func.func @f(%arg0: tensor<?x7xf32>, %arg1: index) -> index {
  %dim = tensor.dim %arg0, %arg1 : tensor<?x7xf32>
  return %dim : index
}

// -----
// extract_from_tensor_cast fires
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>, %i: index) -> f32 {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  %v = tensor.extract %a[%i] : tensor<?xf32>
  return %v : f32
}
// becomes
func.func @f(%arg0: tensor<5xf32>, %arg1: index) -> f32 {
  %extracted = tensor.extract %arg0[%arg1] : tensor<5xf32>
  return %extracted : f32
}

// -----
// extract_from_tensor_cast declines: the source is unranked
// flags: --canonicalize
func.func @f(%x: tensor<*xf32>, %i: index) -> f32 {
  %a = tensor.cast %x : tensor<*xf32> to tensor<?xf32>
  %v = tensor.extract %a[%i] : tensor<?xf32>
  return %v : f32
}
// stays as it is

// -----
// fold_whole_slice fires
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {
  %s = tensor.extract_slice %x[0] [5] [1] : tensor<5xf32> to tensor<5xf32>
  return %s : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<5xf32>) -> tensor<5xf32> {
  return %arg0 : tensor<5xf32>
}

// -----
// fold_extract_after_insert fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>, %y: tensor<2xf32>, %i: index) -> tensor<2xf32> {
  %a = tensor.insert_slice %y into %x[%i] [2] [1] : tensor<2xf32> into tensor<9xf32>
  %s = tensor.extract_slice %a[%i] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %s : tensor<2xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: tensor<2xf32>, %arg2: index) -> tensor<2xf32> {
  return %arg1 : tensor<2xf32>
}

// -----
// fold_extract_after_insert declines: another slice
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %a = tensor.insert_slice %y into %x[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  %s = tensor.extract_slice %a[3] [2] [2] : tensor<9xf32> to tensor<2xf32>
  return %s : tensor<2xf32>
}
// stays as it is

// -----
// fold_insert_after_insert fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>, %y: tensor<2xf32>, %z: tensor<2xf32>) -> tensor<9xf32> {
  %a = tensor.insert_slice %y into %x[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  %b = tensor.insert_slice %z into %a[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> tensor<9xf32> {
  %inserted_slice = tensor.insert_slice %arg2 into %arg0[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %inserted_slice : tensor<9xf32>
}

// -----
// fold_insert_of_nothing_new fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>) -> tensor<9xf32> {
  %s = tensor.extract_slice %x[3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  %a = tensor.insert_slice %s into %x[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %a : tensor<9xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>) -> tensor<9xf32> {
  return %arg0 : tensor<9xf32>
}

// -----
// tensor_cast_extract_slice fires
// flags: --canonicalize
func.func @f(%x: tensor<9x9xf32>, %n: index) -> tensor<5xf32> {
  %s = tensor.extract_slice %x[2, 0] [1, %n] [1, 1] : tensor<9x9xf32> to tensor<?xf32>
  %a = tensor.cast %s : tensor<?xf32> to tensor<5xf32>
  return %a : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<9x9xf32>, %arg1: index) -> tensor<5xf32> {
  %extracted_slice = tensor.extract_slice %arg0[2, 0] [1, 5] [1, 1] : tensor<9x9xf32> to tensor<5xf32>
  return %extracted_slice : tensor<5xf32>
}

// -----
// tensor_cast_extract_slice declines: out of bounds
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%x: tensor<4xf32>, %n: index) -> tensor<5xf32> {
  %s = tensor.extract_slice %x[2] [%n] [1] : tensor<4xf32> to tensor<?xf32>
  %a = tensor.cast %s : tensor<?xf32> to tensor<5xf32>
  return %a : tensor<5xf32>
}
// stays as it is

// -----
// extract_slice_constant_argument_folder fires: it drops the same dimension
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%x: tensor<9x9x9xf32>) -> tensor<?x5xf32> {
  %c = arith.constant 1 : index
  %s = tensor.extract_slice %x[0, 0, 0] [%c, 5, 1] [1, 1, 1] : tensor<9x9x9xf32> to tensor<?x5xf32>
  return %s : tensor<?x5xf32>
}
// becomes
func.func @f(%arg0: tensor<9x9x9xf32>) -> tensor<?x5xf32> {
  %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 5, 1] [1, 1, 1] : tensor<9x9x9xf32> to tensor<1x5xf32>
  %cast = tensor.cast %extracted_slice : tensor<1x5xf32> to tensor<?x5xf32>
  return %cast : tensor<?x5xf32>
}

// -----
// extract_slice_constant_argument_folder declines: out of bounds
// flags: --canonicalize
func.func @f(%x: tensor<4xf32>) -> tensor<1xf32> {
  %c = arith.constant 7 : index
  %s = tensor.extract_slice %x[%c] [1] [1] : tensor<4xf32> to tensor<1xf32>
  return %s : tensor<1xf32>
}
// stays as it is

// -----
// extract_slice_cast_folder fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>) -> tensor<5xf32> {
  %a = tensor.cast %x : tensor<9xf32> to tensor<?xf32>
  %s = tensor.extract_slice %a[2] [5] [1] : tensor<?xf32> to tensor<5xf32>
  return %s : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>) -> tensor<5xf32> {
  %extracted_slice = tensor.extract_slice %arg0[2] [5] [1] : tensor<9xf32> to tensor<5xf32>
  return %extracted_slice : tensor<5xf32>
}

// -----
// extract_slice_cast_folder declines: out of bounds
// flags: --canonicalize
func.func @f(%x: tensor<4xf32>) -> tensor<5xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %s = tensor.extract_slice %a[2] [5] [1] : tensor<?xf32> to tensor<5xf32>
  return %s : tensor<5xf32>
}
// stays as it is

// -----
// insert_slice_constant_argument_folder fires
// flags: --canonicalize
func.func @f(%x: tensor<9x9xf32>, %y: tensor<?xf32>) -> tensor<9x9xf32> {
  %c = arith.constant 5 : index
  %a = tensor.insert_slice %y into %x[2, 0] [1, %c] [1, 1] : tensor<?xf32> into tensor<9x9xf32>
  return %a : tensor<9x9xf32>
}
// becomes
func.func @f(%arg0: tensor<9x9xf32>, %arg1: tensor<?xf32>) -> tensor<9x9xf32> {
  %cast = tensor.cast %arg1 : tensor<?xf32> to tensor<5xf32>
  %inserted_slice = tensor.insert_slice %cast into %arg0[2, 0] [1, 5] [1, 1] : tensor<5xf32> into tensor<9x9xf32>
  return %inserted_slice : tensor<9x9xf32>
}

// -----
// insert_slice_source_cast_inserter fires: the encoding survives
// flags: --canonicalize
func.func @f(%x: tensor<9xf32, "tiled">, %y: tensor<?xf32, "tiled">) -> tensor<9xf32, "tiled"> {
  %c = arith.constant 5 : index
  %a = tensor.insert_slice %y into %x[2] [%c] [1] : tensor<?xf32, "tiled"> into tensor<9xf32, "tiled">
  return %a : tensor<9xf32, "tiled">
}
// becomes
func.func @f(%arg0: tensor<9xf32, "tiled">, %arg1: tensor<?xf32, "tiled">) -> tensor<9xf32, "tiled"> {
  %cast = tensor.cast %arg1 : tensor<?xf32, "tiled"> to tensor<5xf32, "tiled">
  %inserted_slice = tensor.insert_slice %cast into %arg0[2] [5] [1] : tensor<5xf32, "tiled"> into tensor<9xf32, "tiled">
  return %inserted_slice : tensor<9xf32, "tiled">
}

// -----
// insert_slice_cast_folder fires
// flags: --canonicalize
func.func @f(%x: tensor<9xf32>, %y: tensor<5xf32>, %n: index) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<9xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<5xf32> to tensor<?xf32>
  %c = tensor.insert_slice %b into %a[2] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %c : tensor<?xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: tensor<5xf32>, %arg2: index) -> tensor<?xf32> {
  %inserted_slice = tensor.insert_slice %arg1 into %arg0[2] [5] [1] : tensor<5xf32> into tensor<9xf32>
  %cast = tensor.cast %inserted_slice : tensor<9xf32> to tensor<?xf32>
  return %cast : tensor<?xf32>
}

// -----
// fold_tensor_cast_producer fires
// flags: --canonicalize
func.func @f(%x: tensor<5xf32>, %v: f32) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  %b = linalg.fill ins(%v : f32) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  return %b : tensor<?xf32>
}
// becomes
func.func @f(%arg0: tensor<5xf32>, %arg1: f32) -> tensor<?xf32> {
  %0 = linalg.fill ins(%arg1 : f32) outs(%arg0 : tensor<5xf32>) -> tensor<5xf32>
  %cast = tensor.cast %0 : tensor<5xf32> to tensor<?xf32>
  return %cast : tensor<?xf32>
}

// -----
// fold_tensor_cast_producer declines: the sizes contradict each other
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%x: tensor<5xf32>, %y: tensor<7xf32>) -> tensor<7xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  %b = linalg.copy ins(%a : tensor<?xf32>) outs(%y : tensor<7xf32>) -> tensor<7xf32>
  return %b : tensor<7xf32>
}
// stays as it is

// -----
// fold_tensor_cast_consumer fires
// flags: --canonicalize
func.func @f(%x: tensor<?xf32>, %v: f32) -> tensor<5xf32> {
  %b = linalg.fill ins(%v : f32) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %a = tensor.cast %b : tensor<?xf32> to tensor<5xf32>
  return %a : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<5xf32> {
  %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<5xf32>
  %0 = linalg.fill ins(%arg1 : f32) outs(%cast : tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----
// infer_static_shape_of_operands fires: an unranked source teaches nothing
// flags: --canonicalize
func.func @f(%u: tensor<*xf32>, %y: tensor<5x7xf32>, %z: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %x = tensor.cast %u : tensor<*xf32> to tensor<?x?xf32>
  %b = linalg.matmul ins(%x, %y : tensor<?x?xf32>, tensor<5x7xf32>) outs(%z : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %b : tensor<?x?xf32>
}
// becomes
func.func @f(%arg0: tensor<*xf32>, %arg1: tensor<5x7xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %cast = tensor.cast %arg0 : tensor<*xf32> to tensor<?x5xf32>
  %cast_0 = tensor.cast %arg2 : tensor<?x?xf32> to tensor<?x7xf32>
  %0 = linalg.matmul ins(%cast, %arg1 : tensor<?x5xf32>, tensor<5x7xf32>) outs(%cast_0 : tensor<?x7xf32>) -> tensor<?x7xf32>
  %cast_1 = tensor.cast %0 : tensor<?x7xf32> to tensor<?x?xf32>
  return %cast_1 : tensor<?x?xf32>
}

// -----
// fold_cast_of_cast fires
// flags: --canonicalize
func.func @f(%m: memref<5xf32>) -> memref<?xf32> {
  %a = memref.cast %m : memref<5xf32> to memref<*xf32>
  %b = memref.cast %a : memref<*xf32> to memref<?xf32>
  return %b : memref<?xf32>
}
// becomes
func.func @f(%arg0: memref<5xf32>) -> memref<?xf32> {
  %cast = memref.cast %arg0 : memref<5xf32> to memref<?xf32>
  return %cast : memref<?xf32>
}

// -----
// fold_cast_of_cast declines: compatibility is not transitive
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%m: memref<5xf32, strided<[2]>>) -> memref<5xf32, strided<[7]>> {
  %a = memref.cast %m : memref<5xf32, strided<[2]>> to memref<5xf32, strided<[?]>>
  %b = memref.cast %a : memref<5xf32, strided<[?]>> to memref<5xf32, strided<[7]>>
  return %b : memref<5xf32, strided<[7]>>
}
// stays as it is

// -----
// fold_memref_cast fires
// flags: --canonicalize
func.func @f(%m: memref<5xf32>, %i: index) -> f32 {
  %a = memref.cast %m : memref<5xf32> to memref<?xf32, strided<[?], offset: ?>>
  %v = memref.load %a[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %v : f32
}
// becomes
func.func @f(%arg0: memref<5xf32>, %arg1: index) -> f32 {
  %0 = memref.load %arg0[%arg1] : memref<5xf32>
  return %0 : f32
}

// -----
// fold_memref_cast declines: the source is unranked
// flags: --canonicalize
func.func @f(%m: memref<*xf32>, %i: index) -> f32 {
  %a = memref.cast %m : memref<*xf32> to memref<?xf32>
  %v = memref.load %a[%i] : memref<?xf32>
  return %v : f32
}
// stays as it is

// -----
// fold_copy_of_cast fires
// flags: --canonicalize
func.func @f(%m: memref<5xf32>, %k: memref<?xf32>) {
  %a = memref.cast %m : memref<5xf32> to memref<?xf32>
  memref.copy %a, %k : memref<?xf32> to memref<?xf32>
  return
}
// becomes
func.func @f(%arg0: memref<5xf32>, %arg1: memref<?xf32>) {
  memref.copy %arg0, %arg1 : memref<5xf32> to memref<?xf32>
  return
}

// -----
// fold_dim_of_alloc_or_subview fires
// flags: --canonicalize
func.func @f(%m: memref<9x9xf32>, %n: index, %k: index) -> (index, index) {
  %c = arith.constant 0 : index
  %a = memref.alloc(%k) : memref<?xf32>
  %s = memref.subview %m[0, 0] [1, %n] [1, 1] : memref<9x9xf32> to memref<?xf32, strided<[1]>>
  %d = memref.dim %s, %c : memref<?xf32, strided<[1]>>
  %e = memref.dim %a, %c : memref<?xf32>
  return %d, %e : index, index
}
// becomes
func.func @f(%arg0: memref<9x9xf32>, %arg1: index, %arg2: index) -> (index, index) {
  return %arg1, %arg2 : index, index
}

// -----
// fold_dim_of_memref_cast fires
// flags: --canonicalize
func.func @f(%m: memref<?xf32>) -> index {
  %c = arith.constant 0 : index
  %a = memref.cast %m : memref<?xf32> to memref<?xf32, strided<[?]>>
  %d = memref.dim %a, %c : memref<?xf32, strided<[?]>>
  return %d : index
}
// becomes
func.func @f(%arg0: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?xf32>
  return %dim : index
}

// -----
// fold_dim_of_memref_cast declines: the cast is to unranked
// flags: --canonicalize
func.func @f(%m: memref<?xf32>) -> index {
  %c = arith.constant 0 : index
  %a = memref.cast %m : memref<?xf32> to memref<*xf32>
  %d = memref.dim %a, %c : memref<*xf32>
  return %d : index
}
// stays as it is

// -----
// fold_whole_subview fires
// flags: --canonicalize
func.func @f(%m: memref<5xf32, strided<[2]>>) -> memref<5xf32, strided<[2]>> {
  %s = memref.subview %m[0] [5] [1] : memref<5xf32, strided<[2]>> to memref<5xf32, strided<[2]>>
  return %s : memref<5xf32, strided<[2]>>
}
// becomes
func.func @f(%arg0: memref<5xf32, strided<[2]>>) -> memref<5xf32, strided<[2]>> {
  return %arg0 : memref<5xf32, strided<[2]>>
}

// -----
// subview_constant_argument_folder fires: the memory space survives
// flags: --canonicalize
func.func @f(%m: memref<9xf32, 3>) -> memref<?xf32, strided<[?], offset: ?>, 3> {
  %c = arith.constant 2 : index
  %s = memref.subview %m[%c] [%c] [%c] : memref<9xf32, 3> to memref<?xf32, strided<[?], offset: ?>, 3>
  return %s : memref<?xf32, strided<[?], offset: ?>, 3>
}
// becomes
func.func @f(%arg0: memref<9xf32, 3>) -> memref<?xf32, strided<[?], offset: ?>, 3> {
  %subview = memref.subview %arg0[2] [2] [2] : memref<9xf32, 3> to memref<2xf32, strided<[2], offset: 2>, 3>
  %cast = memref.cast %subview : memref<2xf32, strided<[2], offset: 2>, 3> to memref<?xf32, strided<[?], offset: ?>, 3>
  return %cast : memref<?xf32, strided<[?], offset: ?>, 3>
}

// -----
// subview_memref_cast_folder fires
// flags: --canonicalize
func.func @f(%m: memref<5x7xf32>) -> memref<2x2xf32, strided<[?, 1], offset: ?>> {
  %a = memref.cast %m : memref<5x7xf32> to memref<?x?xf32>
  %s = memref.subview %a[1, 2] [2, 2] [1, 1] : memref<?x?xf32> to memref<2x2xf32, strided<[?, 1], offset: ?>>
  return %s : memref<2x2xf32, strided<[?, 1], offset: ?>>
}
// becomes
func.func @f(%arg0: memref<5x7xf32>) -> memref<2x2xf32, strided<[?, 1], offset: ?>> {
  %subview = memref.subview %arg0[1, 2] [2, 2] [1, 1] : memref<5x7xf32> to memref<2x2xf32, strided<[7, 1], offset: 9>>
  %cast = memref.cast %subview : memref<2x2xf32, strided<[7, 1], offset: 9>> to memref<2x2xf32, strided<[?, 1], offset: ?>>
  return %cast : memref<2x2xf32, strided<[?, 1], offset: ?>>
}

// -----
// subview_memref_cast_folder declines: out of bounds
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%m: memref<4xf32>) -> memref<5xf32, strided<[1], offset: 2>> {
  %a = memref.cast %m : memref<4xf32> to memref<?xf32>
  %s = memref.subview %a[2] [5] [1] : memref<?xf32> to memref<5xf32, strided<[1], offset: 2>>
  return %s : memref<5xf32, strided<[1], offset: 2>>
}
// stays as it is

// -----
// fold_identity_transpose fires
// flags: --canonicalize
func.func @f(%m: memref<5x7xf32, strided<[7, 1]>>) -> memref<5x7xf32, strided<[7, 1]>> {
  %a = memref.transpose %m (i, j) -> (i, j) : memref<5x7xf32, strided<[7, 1]>> to memref<5x7xf32, strided<[7, 1]>>
  return %a : memref<5x7xf32, strided<[7, 1]>>
}
// becomes
func.func @f(%arg0: memref<5x7xf32, strided<[7, 1]>>) -> memref<5x7xf32, strided<[7, 1]>> {
  return %arg0 : memref<5x7xf32, strided<[7, 1]>>
}

// -----
// fold_transpose_of_transpose fires
// flags: --canonicalize
func.func @f(%m: memref<2x5x7xf32>) -> memref<5x7x2xf32, strided<[7, 1, 35]>> {
  %a = memref.transpose %m (i, j, k) -> (j, i, k) : memref<2x5x7xf32> to memref<5x2x7xf32, strided<[7, 35, 1]>>
  %b = memref.transpose %a (i, j, k) -> (i, k, j) : memref<5x2x7xf32, strided<[7, 35, 1]>> to memref<5x7x2xf32, strided<[7, 1, 35]>>
  return %b : memref<5x7x2xf32, strided<[7, 1, 35]>>
}
// becomes
func.func @f(%arg0: memref<2x5x7xf32>) -> memref<5x7x2xf32, strided<[7, 1, 35]>> {
  %transpose = memref.transpose %arg0 (d0, d1, d2) -> (d1, d2, d0) : memref<2x5x7xf32> to memref<5x7x2xf32, strided<[7, 1, 35]>>
  return %transpose : memref<5x7x2xf32, strided<[7, 1, 35]>>
}

// -----
// fold_cast_into_transpose declines
// flags: --canonicalize
func.func @f(%m: memref<5x7xf32>) -> memref<?x?xf32, strided<[1, ?]>> {
  %a = memref.cast %m : memref<5x7xf32> to memref<?x?xf32>
  %b = memref.transpose %a (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  return %b : memref<?x?xf32, strided<[1, ?]>>
}
// stays as it is
// -----
// infer_static_shape_of_operands fires: a generic op takes a source that knows more, and passes the size on to both of its results.
// flags: --canonicalize
func.func @f(%x: tensor<3xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %1:2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0 : tensor<?xf32>) outs(%a, %b : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%in: f32, %p: f32, %q: f32):
    %two = arith.constant 2.0 : f32
    %2 = arith.mulf %in, %two : f32
    %3 = arith.addf %in, %q : f32
    linalg.yield %2, %3 : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  return %1#0, %1#1 : tensor<?xf32>, tensor<?xf32>
}
// becomes
func.func @f(%x: tensor<3xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %two = arith.constant 2.0 : f32
  %a3 = tensor.cast %a : tensor<?xf32> to tensor<3xf32>
  %b3 = tensor.cast %b : tensor<?xf32> to tensor<3xf32>
  %1:2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%x : tensor<3xf32>) outs(%a3, %b3 : tensor<3xf32>, tensor<3xf32>) {
  ^bb0(%in: f32, %p: f32, %q: f32):
    %2 = arith.mulf %in, %two : f32
    %3 = arith.addf %in, %q : f32
    linalg.yield %2, %3 : f32, f32
  } -> (tensor<3xf32>, tensor<3xf32>)
  %4 = tensor.cast %1#0 : tensor<3xf32> to tensor<?xf32>
  %5 = tensor.cast %1#1 : tensor<3xf32> to tensor<?xf32>
  return %4, %5 : tensor<?xf32>, tensor<?xf32>
}
// -----
// infer_static_shape_of_operands declines: a convolution's input is not as long as any loop.
// flags: --canonicalize
func.func @f(%x: tensor<?xf32>, %k: tensor<2xf32>, %o: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.conv_1d ins(%x, %k : tensor<?xf32>, tensor<2xf32>) outs(%o : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
// stays as it is
// -----
// fold_tensor_cast_consumer declines: a cast in a branch asserts only if the branch runs, so it stays there.
// flags: --canonicalize
func.func @f(%c: i1, %x: tensor<?xf32>, %o: tensor<?xf32>, %other: tensor<4xf32>) -> (tensor<?xf32>, tensor<4xf32>) {
  %0 = linalg.exp ins(%x : tensor<?xf32>) outs(%o : tensor<?xf32>) -> tensor<?xf32>
  %1 = scf.if %c -> (tensor<4xf32>) {
    %2 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  } else {
    scf.yield %other : tensor<4xf32>
  }
  return %0, %1 : tensor<?xf32>, tensor<4xf32>
}
// stays as it is
// -----
// fold_tensor_cast_producer fires: an insertion of one element takes a destination that knows more.
// flags: --canonicalize
func.func @f(%x: f32, %t: tensor<3xf32>, %i: index) -> tensor<?xf32> {
  %0 = tensor.cast %t : tensor<3xf32> to tensor<?xf32>
  %1 = tensor.insert %x into %0[%i] : tensor<?xf32>
  return %1 : tensor<?xf32>
}
// becomes
func.func @f(%x: f32, %t: tensor<3xf32>, %i: index) -> tensor<?xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<3xf32>
  %1 = tensor.cast %0 : tensor<3xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}
// -----
// insert_slice_source_cast_inserter fires: the cast that a parallel insertion needs goes before the in_parallel.
// flags: --canonicalize
func.func @f(%part: tensor<?xf32>, %t: tensor<8xf32>) -> tensor<8xf32> {
  %two = arith.constant 2 : index
  %0 = scf.forall (%i) = (0) to (8) step (2) shared_outs(%out = %t) -> (tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [%two] [1] : tensor<?xf32> into tensor<8xf32>
    }
  }
  return %0 : tensor<8xf32>
}
// becomes
func.func @f(%part: tensor<?xf32>, %t: tensor<8xf32>) -> tensor<8xf32> {
  %0 = scf.forall (%i) = (0) to (8) step (2) shared_outs(%out = %t) -> (tensor<8xf32>) {
    %exact = tensor.cast %part : tensor<?xf32> to tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %exact into %out[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %0 : tensor<8xf32>
}
// -----
// fold_memref_cast fires: a view that starts again from the buffer needs no cast before it.
// flags: --canonicalize
func.func @f(%m: memref<6xf32>) -> memref<2xf32, strided<[3]>> {
  %0 = memref.cast %m : memref<6xf32> to memref<?xf32>
  %1 = memref.reinterpret_cast %0 to offset: [0], sizes: [2], strides: [3] : memref<?xf32> to memref<2xf32, strided<[3]>>
  return %1 : memref<2xf32, strided<[3]>>
}
// becomes
func.func @f(%m: memref<6xf32>) -> memref<2xf32, strided<[3]>> {
  %1 = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [3] : memref<6xf32> to memref<2xf32, strided<[3]>>
  return %1 : memref<2xf32, strided<[3]>>
}
// -----
// fold_reshape fires: to merge what was just split gives the source.
// flags: --canonicalize
func.func @f(%t: tensor<6xf32>) -> tensor<6xf32> {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}
// becomes
func.func @f(%t: tensor<6xf32>) -> tensor<6xf32> {
  return %t : tensor<6xf32>
}
// -----
// compose_expand_of_collapse fires: the sizes say which dimensions end up together.
// flags: --canonicalize
func.func @f(%t: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}
// becomes
func.func @f(%t: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}
// -----
// fold_collapse_of_cast fires: the cast moves below the reshape.
// flags: --canonicalize
func.func @f(%t: tensor<2x3xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %t : tensor<2x3xf32> to tensor<?x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}
// becomes
func.func @f(%t: tensor<2x3xf32>) -> tensor<?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = tensor.cast %0 : tensor<6xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}
// -----
// fold_fill_with_copy declines: a copy of a fill moves no cast, so it stays.
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%x: f32, %a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%a : tensor<2xf32>) -> tensor<2xf32>
  %1 = linalg.copy ins(%0 : tensor<2xf32>) outs(%b : tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
// stays as it is
