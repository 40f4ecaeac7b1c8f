// Object files and a checkpoint of format version 3, with every integer kind, nulls and arrays. Never regenerate them.
case class Integers(byte: Byte, short: Short, int: Int, long: Long, single: Float)
case class Nullable(text: String, integers: Integers, list: List[String], big: BigInt)
case class Sequences(array: Array[Int], matrix: Array[Array[Double]], vector: Vector[String], seq: Seq[Int], iterable: Iterable[Int])
val rows = sc.objectFile[(Integers, Nullable, Sequences)](args(0) + "/version-3-columns.objects").collect()
for ((integers, nullable, Sequences(array, matrix, vector, seq, iterable)) <- rows) {
  println((integers, nullable))
  println((array.toList, matrix.toList.map(row => Option(row).map(_.toList)), vector, seq, iterable))
}

val values = sc.objectFile[Any](args(0) + "/version-3-any.objects").collect()
values.foreach {
  case n: Byte => println("Byte " + n)
  case n: Short => println("Short " + n)
  case n: Int => println("Int " + n)
  case n: Long => println("Long " + n)
  case n: Float => println("Float " + n)
  case n: Double => println("Double " + n)
  case array: Array[_] => println("Array " + array.mkString)
  case other => println(other)
}

// Each row was written with one array in both of its last fields.
val checkpoint = sc.objectFile[(Long, String, Array[Int], Array[Int])](args(0) + "/version-3-checkpoint.objects")
for ((id, text, array, alias) <- checkpoint.collect()) {
  array(1) = 9
  println((id, text, alias.toList))
}
