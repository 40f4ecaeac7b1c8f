for (n <- List(0, 1, 88, -88, Int.MinValue, Int.MaxValue)) {
  println((Integer.numberOfTrailingZeros(n), Integer.numberOfLeadingZeros(n), Integer.highestOneBit(n), Integer.lowestOneBit(n)))
  println((Integer.reverse(n), Integer.reverseBytes(n), Integer.rotateLeft(n, 37), Integer.rotateRight(n, -3)))
  println((Integer.signum(n), Integer.toUnsignedLong(n), Integer.toOctalString(n), Integer.toString(n, 7)))
}
for (n <- List(0L, 88L, -88L, java.lang.Long.MIN_VALUE, java.lang.Long.MAX_VALUE)) {
  println((java.lang.Long.numberOfTrailingZeros(n), java.lang.Long.numberOfLeadingZeros(n)))
  println((java.lang.Long.highestOneBit(n), java.lang.Long.lowestOneBit(n), java.lang.Long.signum(n)))
  println((java.lang.Long.reverse(n), java.lang.Long.reverseBytes(n)))
  println((java.lang.Long.rotateLeft(n, 69), java.lang.Long.rotateRight(n, -3)))
  println((java.lang.Long.toOctalString(n), java.lang.Long.toString(n, 36)))
}
println(java.lang.Long.parseLong("ffffffffff", 16))
println(sc.parallelize(0 to 8).map(n => Integer.numberOfTrailingZeros(n)).collect().mkString(" "))
