// A fill goes straight into the slice
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<9xf32>, %v: f32) -> tensor<9xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<2xf32>) -> tensor<2xf32>
  %b = tensor.insert_slice %a into %x[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: f32) -> tensor<9xf32> {
  %extracted_slice = tensor.extract_slice %arg0[3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%extracted_slice : tensor<2xf32>) -> tensor<2xf32>
  %inserted_slice = tensor.insert_slice %1 into %arg0[3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %inserted_slice : tensor<9xf32>
}

// -----
// A cast bridges ? and a static size
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<5xf32>, %v: f32, %n: index) -> tensor<5xf32> {
  %e = tensor.empty(%n) : tensor<?xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %b = bufferization.materialize_in_destination %a in %x : (tensor<?xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %b : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<5xf32>, %arg1: f32, %arg2: index) -> tensor<5xf32> {
  %cast = tensor.cast %arg0 : tensor<5xf32> to tensor<?xf32>
  %0 = tensor.empty(%arg2) : tensor<?xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%cast : tensor<?xf32>) -> tensor<?xf32>
  %2 = bufferization.materialize_in_destination %1 in %arg0 : (tensor<?xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// -----
// A copy that converts keeps its empty
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<5xf32>, %v: f16) -> tensor<5xf32> {
  %e = tensor.empty() : tensor<5xf16>
  %a = linalg.fill ins(%v : f16) outs(%e : tensor<5xf16>) -> tensor<5xf16>
  %b = linalg.copy ins(%a : tensor<5xf16>) outs(%x : tensor<5xf32>) -> tensor<5xf32>
  return %b : tensor<5xf32>
}
// stays as it is

// -----
// The slice is taken as soon as its offset exists
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<9xf32>, %v: f32) -> tensor<9xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %c = arith.constant 3 : index
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<2xf32>) -> tensor<2xf32>
  %b = tensor.insert_slice %a into %x[%c] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: f32) -> tensor<9xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %c3 = arith.constant 3 : index
  %extracted_slice = tensor.extract_slice %arg0[%c3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%extracted_slice : tensor<2xf32>) -> tensor<2xf32>
  %inserted_slice = tensor.insert_slice %1 into %arg0[%c3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %inserted_slice : tensor<9xf32>
}

// -----
// A destination that needs the fill cannot move above it
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<5xf32>, %v: f32, %i: index) -> tensor<5xf32> {
  %e = tensor.empty() : tensor<5xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<5xf32>) -> tensor<5xf32>
  %w = tensor.extract %a[%i] : tensor<5xf32>
  %y = linalg.fill ins(%w : f32) outs(%x : tensor<5xf32>) -> tensor<5xf32>
  %b = bufferization.materialize_in_destination %a in %y : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %b : tensor<5xf32>
}
// stays as it is

// -----
// An offset that comes too late moves up
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<9xf32>, %v: f32) -> tensor<9xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<2xf32>) -> tensor<2xf32>
  %c = arith.constant 3 : index
  %b = tensor.insert_slice %a into %x[%c] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}
// becomes
func.func @f(%arg0: tensor<9xf32>, %arg1: f32) -> tensor<9xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %c3 = arith.constant 3 : index
  %extracted_slice = tensor.extract_slice %arg0[%c3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%extracted_slice : tensor<2xf32>) -> tensor<2xf32>
  %inserted_slice = tensor.insert_slice %1 into %arg0[%c3] [2] [1] : tensor<2xf32> into tensor<9xf32>
  return %inserted_slice : tensor<9xf32>
}

// -----
// Two empties in a row
// flags: --eliminate-empty-tensors
func.func @f(%x: tensor<5xf32>, %v: f32, %n: index) -> tensor<5xf32> {
  %d = tensor.empty() : tensor<5xf32>
  %e = tensor.empty(%n) : tensor<?xf32>
  %a = linalg.fill ins(%v : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %b = linalg.copy ins(%a : tensor<?xf32>) outs(%d : tensor<5xf32>) -> tensor<5xf32>
  %c = bufferization.materialize_in_destination %b in %x : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %c : tensor<5xf32>
}
// becomes
func.func @f(%arg0: tensor<5xf32>, %arg1: f32, %arg2: index) -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<5xf32>
  %cast = tensor.cast %0 : tensor<5xf32> to tensor<?xf32>
  %1 = tensor.empty(%arg2) : tensor<?xf32>
  %2 = linalg.fill ins(%arg1 : f32) outs(%cast : tensor<?xf32>) -> tensor<?xf32>
  %3 = linalg.copy ins(%2 : tensor<?xf32>) outs(%arg0 : tensor<5xf32>) -> tensor<5xf32>
  %4 = bufferization.materialize_in_destination %3 in %arg0 : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %4 : tensor<5xf32>
}

// -----
// An empty becomes an allocation
// flags: --empty-tensor-to-alloc-tensor
func.func @f(%n: index) -> tensor<?x5xf32> {
  %e = tensor.empty(%n) : tensor<?x5xf32>
  return %e : tensor<?x5xf32>
}
// becomes
func.func @f(%arg0: index) -> tensor<?x5xf32> {
  %0 = bufferization.alloc_tensor(%arg0) : tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}
