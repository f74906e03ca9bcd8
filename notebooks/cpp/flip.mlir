// RUN: mlir-opt "%s" --load-pass-plugin=%plugin --pass-pipeline='builtin.module(move-cast)' | FileCheck "%s"

// CHECK-LABEL: func.func @forgets
// CHECK: %[[EXACT:.*]] = memref.transpose %arg0 {{.*}} to memref<3x2xf32, strided<[1, 3]>>
// CHECK: %[[BACK:.*]] = memref.cast %[[EXACT]]
// CHECK: return %[[BACK]]
func.func @forgets(%image: memref<2x3xf32>) -> memref<?x?xf32, strided<[1, ?]>> {
  %any = memref.cast %image : memref<2x3xf32> to memref<?x?xf32>
  %flipped = memref.transpose %any (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  return %flipped : memref<?x?xf32, strided<[1, ?]>>
}

// Every order of these dimensions has the same type, so only running it shows a wrong one.
// CHECK-LABEL: func.func @cube
// CHECK: memref.transpose %arg0
!cube = memref<2x2x2xi32, strided<[?, ?, ?], offset: ?>>
!any = memref<?x?x?xi32, strided<[?, ?, ?], offset: ?>>
func.func @cube(%cube: !cube) -> !any {
  %any = memref.cast %cube : !cube to !any
  %turned = memref.transpose %any (i, j, k) -> (k, i, j) : !any to !any
  return %turned : !any
}

// CHECK-LABEL: func.func @asserts
// CHECK: %[[SIZED:.*]] = memref.cast
// CHECK: memref.transpose %[[SIZED]]
func.func @asserts(%image: memref<?x?xf32>) -> memref<3x2xf32, strided<[1, 3]>> {
  %sized = memref.cast %image : memref<?x?xf32> to memref<2x3xf32>
  %flipped = memref.transpose %sized (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  return %flipped : memref<3x2xf32, strided<[1, 3]>>
}

// CHECK-LABEL: func.func @no_cast
// CHECK-NEXT: memref.transpose %arg0
// CHECK-NEXT: return
func.func @no_cast(%image: memref<2x3xf32>) -> memref<3x2xf32, strided<[1, 3]>> {
  %flipped = memref.transpose %image (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  return %flipped : memref<3x2xf32, strided<[1, 3]>>
}
