func.func @upsample(%samples: tensor<3xi32>, %gain: tensor<3xi32>) -> tensor<10xi32> {
  %silence = arith.constant 0 : i32
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %loud = arith.muli %samples, %gain : tensor<3xi32>
  %delayed = tensor.pad %loud low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %silence : i32
  } : tensor<3xi32> to tensor<5xi32>
  %any = tensor.cast %delayed : tensor<5xi32> to tensor<?xi32>
  %empty = tensor.empty() : tensor<10xi32>
  %quiet = linalg.fill ins(%silence : i32) outs(%empty : tensor<10xi32>) -> tensor<10xi32>
  %spread = tensor.insert_slice %any into %quiet[0] [%c5] [%c2] : tensor<?xi32> into tensor<10xi32>
  return %spread : tensor<10xi32>
}
