import scala.collection.immutable.{TreeMap, TreeSet}
import scala.collection.mutable
val anyCase = Ordering.by((word: String) => word.toLowerCase)

val counts = mutable.TreeMap[String, Int]()(anyCase)
for (word <- "The cat saw the Cat and THE dog".split(" ")) counts(word) = counts.getOrElse(word, 0) + 1
println(counts)
println((counts("CAT"), counts.contains("DOG"), counts.get("bird"), counts.firstKey, counts.last))
counts -= "SAW"
counts.filterInPlace((_, count) => count > 1)
counts("DOG") = 7
println((counts, counts.size))
counts.clear()
counts("the") = 1
println(counts)

// Scores that tie are one item, so a top-N that is kept in such a set loses some.
val byScore = Ordering.by((entry: (String, Int)) => entry._2)
val best = mutable.TreeSet[(String, Int)]()(byScore)
println(List("ann" -> 3, "bo" -> 5, "cy" -> 3, "di" -> 1).map(entry => best.add(entry)))
val copy = best.clone()
println((best.contains("x" -> 5), best.remove("x" -> 1), best, best.head, copy))

val fixed = TreeMap("b" -> 1, "A" -> 2)(anyCase) + ("B" -> 3)
println((fixed.values.toList, fixed.size, fixed("a"), fixed - "a" -- List("z"), fixed.head))
println(fixed ++ List("a" -> 9, "C" -> 4))
println(TreeMap("b" -> 1, "B" -> 2)(anyCase))
val names = TreeSet("b", "A", "B")(anyCase)
println((names, names("a"), names - "a", names + "a", names.size))

// A `compare` that never gives 0 keeps them.
val tiesLast = new Ordering[(String, Int)] {
  def compare(a: (String, Int), b: (String, Int)) = if (a._2 < b._2) -1 else 1
}
val scores = List("ann" -> 3, "bo" -> 5, "cy" -> 3, "di" -> 1)
println((mutable.TreeSet[(String, Int)]()(tiesLast) ++= scores, scores.foldLeft(TreeSet.empty(tiesLast.reverse))(_ + _)))

case class Runner(name: String, time: Int) extends Ordered[Runner] {
  def compare(other: Runner) = time - other.time
}
println(mutable.TreeSet(Runner("ann", 9), Runner("bo", 7), Runner("cy", 9)))

// Against a plain Set, while it grows long and shrinks again. Earlier versions stay as they were.
val random = new scala.util.Random(3)
val tree = mutable.TreeSet[Int]()
var plain = Set[Int]()
var version = TreeSet[Int]()
var versions = List((version, plain))
var faults = 0
for (round <- 1 to 2400) {
  val number = if (round > 1200 && plain.nonEmpty && round % 2 == 0) plain.min else random.nextInt(900)
  if (round <= 1200) { tree += number; plain += number; version += number }
  else { tree -= number; plain -= number; version -= number }
  if (round % 100 == 0) {
    versions ::= ((version, plain))
    if (tree.toList != plain.toList.sorted || plain.nonEmpty && (tree.head, tree.last) != (plain.min, plain.max)) faults += 1
  }
}
println((faults, versions.map(_._1.size), versions.forall(pair => pair._1.toList == pair._2.toList.sorted)))

val merged = sc.parallelize(List("b", "A", "a", "B", "c"), 2).map(word => (0, word))
  .aggregateByKey(TreeSet.empty[String](anyCase))(_ + _, _ ++ _)
println(merged.values.collect().toList)
