import java.math.BigInteger
import scala.util.Try

val digest = new BigInteger("f1e2d3c4b5a69788796a", 16)
val modulus = BigInteger.valueOf(1000003)
println(digest)
println((digest.intValue, digest.longValue(), digest.negate.intValue, digest.doubleValue))
println((digest.mod(modulus), digest.negate().mod(modulus), digest.negate().remainder(modulus), digest.divide(modulus)))
println(digest.add(BigInteger.ONE).subtract(BigInteger.TEN).multiply(BigInteger.TWO).toString(36))
println((modulus.pow(3), digest.gcd(new BigInteger("36")), digest.min(modulus), digest.negate.abs.max(modulus)))
println((digest.modPow(BigInteger.TEN, modulus), digest.modInverse(modulus), digest.modPow(BigInteger.TEN.negate, modulus)))
println((digest.and(modulus), digest.negate.or(modulus), digest.xor(modulus), modulus.not))
println((modulus.shiftLeft(70), modulus.negate.shiftRight(3), modulus.shiftLeft(-2), modulus.negate.testBit(90)))
println((digest.bitLength, digest.bitCount, digest.negate.bitCount, digest.getLowestSetBit, BigInteger.ZERO.getLowestSetBit))
println((digest.compareTo(modulus), digest.negate.signum, modulus == new BigInteger("+1000003"), digest.equals(modulus)))
println(List(digest, digest.negate, BigInteger.valueOf(1L << 40), BigInteger.ZERO).map(_.hashCode))
println(List(digest, BigInteger.ZERO, modulus).sorted)
println(digest.toByteArray.mkString(" "))
println((new BigInteger(digest.negate.toByteArray), new BigInteger(-1, "é".getBytes("UTF-8"))))
println(java.math.BigInteger.valueOf(24).nextProbablePrime)
println((BigInt(digest) % 97, BigInt(5).bigInteger.add(modulus)))
println(sc.parallelize(List("a", "b", "a")).map(key => new BigInteger(1, key.getBytes("UTF-8"))).distinct().collect().sorted.toList)

println(List(
  Try(new BigInteger("1_0")), Try(new BigInteger("")), Try(new BigInteger("12", 2)), Try(new BigInteger("1", 37)),
  Try(digest.mod(modulus.negate)), Try(BigInteger.TWO.modInverse(BigInteger.TEN)), Try(modulus.negate.nextProbablePrime)
).map(_.failed.get.getClass.getSimpleName))
