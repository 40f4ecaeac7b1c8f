import scala.collection.immutable.{ListMap, TreeMap, TreeSet}
import scala.collection.mutable

object Main {
  def main(args: Array[String]): Unit = {
    val pairs = (1 to 6).map(n => (n, n))
    println(TreeMap(pairs: _*).mapValues(_ + 1).toList)
    println(TreeMap(pairs: _*).view.filterKeys(_ > 1).mapValues(_ + 1).toList)
    println(ListMap(pairs.reverse: _*).mapValues(_ + 1).toList)
    println(mutable.Map(pairs: _*).mapValues(_ + 1).toList)
    println(pairs.toMap.filterKeys(_ > 2).toList)
    println(pairs.toMap.mapValues(_ + 1).toMap)

    println(mutable.TreeSet(100, 20, 3, 50).tail)
    println(mutable.TreeMap(100 -> 1, 20 -> 2, 3 -> 3).filter(_._2 > 0))
    println(mutable.LinkedHashMap("z" -> 1, "b" -> 2, "a" -> 3).filter(_._2 > 0))
    println(mutable.LinkedHashMap("zz" -> 1, "b" -> 2).map { case (key, n) => (key.length, n) })
    println(mutable.Set(1, 2).map(_.toString))
    println(TreeMap(10 -> 1, 2 -> 1).map { case (key, n) => (key.toString, n) })
    println(TreeSet(3, 10, 2).flatMap(n => List(n.toString)))
    println(mutable.Map("x" -> 1).withDefaultValue(0).clone()("q"))
  }
}
