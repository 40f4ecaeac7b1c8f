import scala.collection.mutable

var count = 0
for (n <- 1 to 3; seen = count) { count += n; print(s"$seen ") }
println(for (n <- List(1, 2); seen = count) yield { count += n; seen })

// A guard before a definition runs with it, and a guard after the last one runs with the body.
def trace(label: String, n: Int): Int = { print(s"$label$n "); n }
for (n <- List(1, 2, 3) if trace("a", n) != 2; m = trace("b", n) if trace("c", m) > 0) trace("d", m)
println()
for (n <- Iterator(1, 2); m = trace("b", n)) trace("d", m)
println()

try for (text <- List("1", "x"); n = text.toInt) println(n)
catch { case _: NumberFormatException => println("no element reached the body") }

for (Some(n) <- List(Some(1), None, Some(4)); (half, rest) = (n / 2, n % 2)) print(s"$half+$rest ")
for (i <- 0 until 2; j <- 0 to 1; k = i * 2 + j if k != 1) print(s"$k ")
for (letter <- "ab"; code = letter.toInt; n <- Option(code); next = n + 1) print(s"$next ")
println()

// The tuples have another hash order than the elements.
for (n <- Set(1, 2, 3, 4, 5, 6); square = n * n) print(s"$square ")
for ((key, n) <- mutable.Map("a" -> 1, "b" -> 2, "c" -> 3); double = n * 2) print(s"$key$double ")
println()

def findLonger(words: Array[String], limit: Int): String = {
  for (word <- words; size = word.length) if (size > limit) return word
  ""
}
println(findLonger(Array("a", "bcd", "efgh"), 2))
println((for (n <- sc.parallelize(1 to 3); square = n * n) yield n + square).collect().toList)
