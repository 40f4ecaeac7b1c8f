import scala.util.Try

val bytes = "née".getBytes("UTF-8")
println((BigInt(bytes), BigInt(bytes.drop(1)), BigInt(1, bytes.drop(1)), BigInt(-1, bytes), BigInt(0, Array[Byte]())))
println(List(0, 127, 128, -128, -129).map(n => BigInt(n).toByteArray.mkString("[", " ", "]")))
println((BigInt("-Zz", 36), BigInt(-255).toString(16), BigInt(255).toString(99), BigInt(255).toString))
println((BigInt(12) & 10, BigInt(12) | 10, BigInt(-12) ^ 10, ~BigInt(12), BigInt(1) << 65, BigInt(-9) >> 1))
println((-3 to 80).filter(n => BigInt(n).isProbablePrime(50)).toList)
// The first two are strong pseudoprimes to several bases.
println(List("3215031751", "3825123056546413051", "2305843009213693951").map(n => BigInt(n).isProbablePrime(50)))
println(List(Try(BigInt(Array[Byte]())), Try(BigInt(0, bytes)), Try(BigInt(2, bytes))).map(_.failed.get.getClass.getSimpleName))
println(List(Try(BigInt(7).mod(-2)).isFailure, Try(BigInt(7).testBit(-1)).isFailure))
