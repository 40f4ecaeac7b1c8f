class Rank(val value: Int) extends
  Ordered // the type argument follows

  [Rank] with Serializable {
  def compare(that: Rank) = that.value - value
}
val ranks = List
  [Rank](new Rank(1), new Rank(3))
println(ranks.sorted.map(_.value))
