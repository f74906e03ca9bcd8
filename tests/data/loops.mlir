// for_op_tensor_cast_folder fires
// flags: --canonicalize
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %s = linalg.fill ins(%v : i8) outs(%a : tensor<?xi8>) -> tensor<?xi8>
    scf.yield %s : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// becomes
func.func @f(%arg0: tensor<6xi8>, %arg1: index, %arg2: index, %arg3: index, %arg4: i8) -> tensor<?xi8> {
  %0 = scf.for %arg5 = %arg1 to %arg2 step %arg3 iter_args(%arg6 = %arg0) -> (tensor<6xi8>) {
    %1 = linalg.fill ins(%arg4 : i8) outs(%arg6 : tensor<6xi8>) -> tensor<6xi8>
    scf.yield %1 : tensor<6xi8>
  }
  %cast = tensor.cast %0 : tensor<6xi8> to tensor<?xi8>
  return %cast : tensor<?xi8>
}

// -----
// for_op_tensor_cast_folder fires: an inner loop that keeps the shape
// flags: --canonicalize
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %n = scf.for %j = %lo to %hi step %by iter_args(%b = %a) -> (tensor<?xi8>) {
      %s = linalg.fill ins(%v : i8) outs(%b : tensor<?xi8>) -> tensor<?xi8>
      scf.yield %s : tensor<?xi8>
    }
    scf.yield %n : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// becomes
func.func @f(%arg0: tensor<6xi8>, %arg1: index, %arg2: index, %arg3: index, %arg4: i8) -> tensor<?xi8> {
  %0 = scf.for %arg5 = %arg1 to %arg2 step %arg3 iter_args(%arg6 = %arg0) -> (tensor<6xi8>) {
    %1 = scf.for %arg7 = %arg1 to %arg2 step %arg3 iter_args(%arg8 = %arg6) -> (tensor<6xi8>) {
      %2 = linalg.fill ins(%arg4 : i8) outs(%arg8 : tensor<6xi8>) -> tensor<6xi8>
      scf.yield %2 : tensor<6xi8>
    }
    scf.yield %1 : tensor<6xi8>
  }
  %cast = tensor.cast %0 : tensor<6xi8> to tensor<?xi8>
  return %cast : tensor<?xi8>
}

// -----
// for_op_tensor_cast_folder fires: the body yields a cast of the exact type
// flags: --canonicalize
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8, %e: tensor<6xi8>, %m: memref<i8>) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %s = tensor.cast %e : tensor<6xi8> to tensor<?xi8>
    %x = tensor.extract %a[%i] : tensor<?xi8>
    memref.store %x, %m[] : memref<i8>
    scf.yield %s : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// becomes
func.func @f(%arg0: tensor<6xi8>, %arg1: index, %arg2: index, %arg3: index, %arg4: i8, %arg5: tensor<6xi8>, %arg6: memref<i8>) -> tensor<?xi8> {
  %0 = scf.for %arg7 = %arg1 to %arg2 step %arg3 iter_args(%arg8 = %arg0) -> (tensor<6xi8>) {
    %extracted = tensor.extract %arg8[%arg7] : tensor<6xi8>
    memref.store %extracted, %arg6[] : memref<i8>
    scf.yield %arg5 : tensor<6xi8>
  }
  %cast = tensor.cast %0 : tensor<6xi8> to tensor<?xi8>
  return %cast : tensor<?xi8>
}

// -----
// for_op_tensor_cast_folder declines: the body cuts
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %c = tensor.extract_slice %a[0] [%i] [1] : tensor<?xi8> to tensor<?xi8>
    scf.yield %c : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// stays as it is

// -----
// for_op_tensor_cast_folder declines: the body writes into a cut
// flags: --canonicalize
// MLIR 22 differs.
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %c = tensor.extract_slice %a[0] [%i] [1] : tensor<?xi8> to tensor<?xi8>
    %s = linalg.fill ins(%v : i8) outs(%c : tensor<?xi8>) -> tensor<?xi8>
    scf.yield %s : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// stays as it is

// -----
// for_op_tensor_cast_folder declines: the result has two uses
// flags: --canonicalize
func.func @f(%t: tensor<6xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> (tensor<?xi8>, tensor<?xi8>) {
  %d = tensor.cast %t : tensor<6xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %s = linalg.fill ins(%v : i8) outs(%a : tensor<?xi8>) -> tensor<?xi8>
    scf.yield %s : tensor<?xi8>
  }
  return %r, %r : tensor<?xi8>, tensor<?xi8>
}
// stays as it is

// -----
// for_op_tensor_cast_folder declines: the cast is from an unranked type
// flags: --canonicalize
func.func @f(%t: tensor<*xi8>, %lo: index, %hi: index, %by: index, %v: i8) -> tensor<?xi8> {
  %d = tensor.cast %t : tensor<*xi8> to tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %d) -> (tensor<?xi8>) {
    %s = linalg.fill ins(%v : i8) outs(%a : tensor<?xi8>) -> tensor<?xi8>
    scf.yield %s : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
// stays as it is

// -----
// drop_unchanged_iter_args fires
// flags: --canonicalize
func.func @f(%t: tensor<?xi8>, %u: tensor<?xi8>, %lo: index, %hi: index, %by: index) -> (tensor<?xi8>, tensor<?xi8>) {
  %r:2 = scf.for %i = %lo to %hi step %by iter_args(%a = %t, %b = %u) -> (tensor<?xi8>, tensor<?xi8>) {
    %s = tensor.insert_slice %a into %b[%i] [%by] [1] : tensor<?xi8> into tensor<?xi8>
    scf.yield %a, %s : tensor<?xi8>, tensor<?xi8>
  }
  return %r#0, %r#1 : tensor<?xi8>, tensor<?xi8>
}
// becomes
func.func @f(%arg0: tensor<?xi8>, %arg1: tensor<?xi8>, %arg2: index, %arg3: index, %arg4: index) -> (tensor<?xi8>, tensor<?xi8>) {
  %0 = scf.for %arg5 = %arg2 to %arg3 step %arg4 iter_args(%arg6 = %arg1) -> (tensor<?xi8>) {
    %inserted_slice = tensor.insert_slice %arg0 into %arg6[%arg5] [%arg4] [1] : tensor<?xi8> into tensor<?xi8>
    scf.yield %inserted_slice : tensor<?xi8>
  }
  return %arg0, %0 : tensor<?xi8>, tensor<?xi8>
}

// -----
// drop_unchanged_iter_args declines: the values change places
// flags: --canonicalize
func.func @f(%x: i8, %y: i8, %lo: index, %hi: index, %by: index) -> (i8, i8) {
  %r:2 = scf.for %i = %lo to %hi step %by iter_args(%a = %x, %b = %y) -> (i8, i8) {
    scf.yield %b, %a : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}
// stays as it is

// -----
// fold_tensor_cast_consumer declines: the loop may make no trips
// flags: --canonicalize
func.func @f(%t: tensor<?xi8>, %lo: index, %hi: index, %by: index, %v: i8, %e: tensor<6xi8>) -> tensor<6xi8> {
  %s = linalg.fill ins(%v : i8) outs(%t : tensor<?xi8>) -> tensor<?xi8>
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %e) -> (tensor<6xi8>) {
    %c = tensor.cast %s : tensor<?xi8> to tensor<6xi8>
    scf.yield %c : tensor<6xi8>
  }
  return %r : tensor<6xi8>
}
// stays as it is
