func.func @frame(%image: tensor<2x2xi32>, %grey: i8) -> tensor<4x4xi32> {
  %c4 = arith.constant 4 : index
  %bytes = tensor.empty(%c4, %c4) : tensor<?x?xi8>
  %plain = linalg.fill ins(%grey : i8) outs(%bytes : tensor<?x?xi8>) -> tensor<?x?xi8>
  %sized = tensor.cast %plain : tensor<?x?xi8> to tensor<4x4xi8>
  %words = tensor.empty() : tensor<4x4xi32>
  %canvas = linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
      ins(%sized : tensor<4x4xi8>) outs(%words : tensor<4x4xi32>) -> tensor<4x4xi32>
  %bright = arith.addi %image, %image : tensor<2x2xi32>
  %framed = tensor.insert_slice %bright into %canvas[1, 1] [2, 2] [1, 1]
      : tensor<2x2xi32> into tensor<4x4xi32>
  return %framed : tensor<4x4xi32>
}
