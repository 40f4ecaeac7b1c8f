import java.util
import scala.jdk.CollectionConverters._

val numbers = Array(3, 1, 2)
scala.util.Sorting.quickSort(numbers)
println(util.Arrays.toString(numbers) + util.Arrays.asList("a", "b") + List(1, 2).asJava)

val seen = new util.HashSet[String]()
for (word <- "to be or not to be".split(" ")) seen.add(word)
println(seen)

val ages = new util.HashMap[String, Int]()
ages.put("Bo", 25)
ages.put("Ann", 31)
println(ages.entrySet().asScala.toList.map(entry => entry.getKey + entry.getValue).sorted)

val words = new util.StringTokenizer("a  b,c", " ,")
while (words.hasMoreTokens) print(words.nextToken())
type Twice[A] = (A, A)
val pair: Twice[Int] = (1, 2)
println(List(5, 6).foldLeft(pair._1)(_ + _))

val numbered = java.util.regex.Pattern.compile("([a-z]+)(\\d)")
val matcher = numbered.matcher("ab1 c2")
while (matcher.find()) println(matcher.group(1) + matcher.start())
println((numbered.matcher("ab1").matches(), numbered.matcher("ab12").matches(), new String(Array('o', 'k'))))
