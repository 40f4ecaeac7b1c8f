def getKind(value: Any) = value match {
  case null => "null"
  case _: Byte => "Byte"
  case _: Short => "Short"
  case _: Int => "Int"
  case _: Long => "Long"
  case _: Float => "Float"
  case _: Double => "Double"
}
val values = List[Any](1.toByte, 1.toShort, 1, 1L, 1f, 1.0, null)
val shuffled = sc.parallelize(values.zipWithIndex.map(_.swap), 3).sortByKey().values
println(shuffled.collect().map(getKind).mkString(" "))
