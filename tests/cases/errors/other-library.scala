import breeze.linalg.DenseVector
println("never")
val v = DenseVector(1.0)
