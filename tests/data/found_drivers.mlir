// For each wrong result in docs/found.md, a caller of its @f that returns one element.

// strided-pad
func.func @main() -> i32 {
  %t = arith.constant dense<[10, 20]> : tensor<2xi32>
  %v = arith.constant 7 : i32
  %out = tensor.empty() : tensor<6xi32>
  %r = call @f(%t, %v, %out) : (tensor<2xi32>, i32, tensor<6xi32>) -> tensor<6xi32>
  %two = arith.constant 2 : index
  %x = tensor.extract %r[%two] : tensor<6xi32>
  return %x : i32
}

// unsigned-copy
func.func @main() -> i32 {
  %bytes = arith.constant dense<200> : tensor<1xi8>
  %v = arith.constant 0 : i32
  %out = tensor.empty() : tensor<1xi32>
  %r = call @f(%bytes, %v, %out) : (tensor<1xi8>, i32, tensor<1xi32>) -> tensor<1xi32>
  %zero = arith.constant 0 : index
  %x = tensor.extract %r[%zero] : tensor<1xi32>
  return %x : i32
}

// diagonal
func.func @main() -> i32 {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %b = arith.constant dense<[[5, 6], [7, 8]]> : tensor<2x2xi32>
  %r = call @f(%a, %b) : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %x = tensor.extract %r[%zero, %one] : tensor<2x2xi32>
  return %x : i32
}

// new-stride
memref.global constant @numbers : memref<3xi32> = dense<[10, 20, 30]>
func.func @main() -> i32 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %all = memref.get_global @numbers : memref<3xi32>
  %m = memref.reinterpret_cast %all to offset: [0], sizes: [2], strides: [%one] : memref<3xi32> to memref<2xi32, strided<[?]>>
  %r = call @f(%m, %two) : (memref<2xi32, strided<[?]>>, index) -> memref<2xi32, strided<[?], offset: ?>>
  %x = memref.load %r[%one] : memref<2xi32, strided<[?], offset: ?>>
  return %x : i32
}

// absolute-matmul
func.func @main() -> i32 {
  %a = arith.constant dense<-2> : tensor<1x1xi32>
  %b = arith.constant dense<3> : tensor<1x1xi32>
  %c = arith.constant dense<0> : tensor<1x1xi32>
  %r = call @f(%a, %b, %c) : (tensor<1x1xi32>, tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x1xi32>
  %zero = arith.constant 0 : index
  %x = tensor.extract %r[%zero, %zero] : tensor<1x1xi32>
  return %x : i32
}

// overwritten
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %nine = arith.constant 9 : i32
  %yes = arith.constant true
  %first = tensor.from_elements %one : tensor<1xi32>
  %kept = tensor.from_elements %two : tensor<1xi32>
  %x = call @f(%first, %kept, %nine, %yes) : (tensor<1xi32>, tensor<1xi32>, i32, i1) -> i32
  return %x : i32
}

// lost-swap
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %left = tensor.from_elements %one, %one : tensor<2xi32>
  %right = tensor.from_elements %two, %two : tensor<2xi32>
  %r = call @f(%left, %right) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %zero = arith.constant 0 : index
  %x = tensor.extract %r[%zero] : tensor<2xi32>
  return %x : i32
}

// first-row
func.func @main() -> i32 {
  %one = arith.constant 1 : index
  %v = arith.constant 7 : i32
  %out = tensor.empty(%one, %one) : tensor<?x?xi32>
  %rows = call @f(%out, %v) : (tensor<?x?xi32>, i32) -> index
  %x = arith.index_cast %rows : index to i32
  return %x : i32
}
