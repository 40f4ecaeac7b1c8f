// `java.math.BigInteger`, as a wrapper of a BigInt.

final class BigInteger(val value: BigInt) extends Comparable[BigInteger] with Serializable {
  def this(digits: String) = this(BigInt(digits, 10))
  def this(digits: String, radix: Int) = this(BigInt(digits, radix))
  def this(bytes: Array[Byte]) = this(BigInt(bytes))
  def this(signum: Int, magnitude: Array[Byte]) = this(BigInt(signum, magnitude))
  // Scala converts a BigInteger to a BigInt implicitly.
  def asLibraryValue: BigInt = value

  def add(other: BigInteger): BigInteger = new BigInteger(value + other.value)
  def subtract(other: BigInteger): BigInteger = new BigInteger(value - other.value)
  def multiply(other: BigInteger): BigInteger = new BigInteger(value * other.value)
  def divide(other: BigInteger): BigInteger = new BigInteger(value / other.value)
  def remainder(other: BigInteger): BigInteger = new BigInteger(value % other.value)
  def mod(modulus: BigInteger): BigInteger = new BigInteger(value.mod(modulus.value))
  def pow(exponent: Int): BigInteger = new BigInteger(value.pow(exponent))
  def modPow(exponent: BigInteger, modulus: BigInteger): BigInteger =
    new BigInteger(value.modPow(exponent.value, modulus.value))
  def modInverse(modulus: BigInteger): BigInteger = new BigInteger(value.modInverse(modulus.value))
  def gcd(other: BigInteger): BigInteger = new BigInteger(value.gcd(other.value))
  def min(other: BigInteger): BigInteger = new BigInteger(value.min(other.value))
  def max(other: BigInteger): BigInteger = new BigInteger(value.max(other.value))
  def abs(): BigInteger = new BigInteger(value.abs)
  def negate(): BigInteger = new BigInteger(-value)
  def signum(): Int = value.signum

  def isProbablePrime(certainty: Int): Boolean = value.isProbablePrime(certainty)
  def nextProbablePrime(): BigInteger = {
    if (value.signum < 0) throw new ArithmeticException("start < 0: " + value)
    var candidate = value + 1
    while (!candidate.isProbablePrime(100)) candidate += 1
    new BigInteger(candidate)
  }

  def and(other: BigInteger): BigInteger = new BigInteger(value & other.value)
  def or(other: BigInteger): BigInteger = new BigInteger(value | other.value)
  def xor(other: BigInteger): BigInteger = new BigInteger(value ^ other.value)
  def not(): BigInteger = new BigInteger(~value)
  def shiftLeft(distance: Int): BigInteger = new BigInteger(value << distance)
  def shiftRight(distance: Int): BigInteger = new BigInteger(value >> distance)
  def testBit(index: Int): Boolean = value.testBit(index)
  def bitLength(): Int = value.bitLength
  def bitCount(): Int = value.bitCount
  def getLowestSetBit(): Int = value.lowestSetBit

  def intValue(): Int = value.intValue
  def longValue(): Long = value.longValue
  def doubleValue(): Double = value.doubleValue
  def toByteArray(): Array[Byte] = value.toByteArray
  def toString(radix: Int): String = value.toString(radix)
  override def toString: String = value.toString(10)

  def compareTo(that: BigInteger): Int = value.compare(that.value)
  override def hashCode: Int = bigIntegerHashCode(value)
  override def equals(other: Any) = other match { case that: BigInteger => that.value == value; case _ => false }
}

object BigInteger {
  def valueOf(number: Long): BigInteger = new BigInteger(BigInt(number))
  def ZERO: BigInteger = valueOf(0L)
  def ONE: BigInteger = valueOf(1L)
  def TWO: BigInteger = valueOf(2L)
  def TEN: BigInteger = valueOf(10L)
}

def `BigInt.bigInteger`(number: BigInt): BigInteger = new BigInteger(number)
