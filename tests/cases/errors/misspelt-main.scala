object Squares {
  def mian(args: Array[String]): Unit = println(3 * 3)
}
