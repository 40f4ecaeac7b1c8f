import scala.io.Source
import scala.util.Try
import scala.util.control.{Breaks, NonFatal}

object Main {
  def main(args: Array[String]): Unit = {
    val numbers = Array(1, 2, 3)
    for (n <- numbers) { if (n == 1) numbers(2) = 9; println(n) }

    def firstLarge(items: Array[Int]): Int = { for (n <- items) if (n > 1) return n; 0 }
    println((firstLarge(numbers), numbers.toList.view.map(_ * 2).headOption))

    val copy = numbers.clone
    copy(0) = 7
    println((numbers.toList, copy.toList))

    val outer = new Breaks
    val inner = new Breaks
    outer.breakable { for (i <- 1 to 3) { inner.breakable { if (i == 2) outer.break() }; println("nested " + i) } }
    Breaks.breakable { for (i <- 1 to 3) { Try { if (i == 2) Breaks.break() }; println("tried " + i) } }
    Breaks.breakable {
      for (i <- 1 to 3) try { if (i == 2) Breaks.break(); println("caught " + i) } catch { case NonFatal(e) => println("no") }
    }

    val lines = Source.fromString("header\n1\n2").getLines()
    println(lines.next())
    println(lines.flatMap(_.toIntOption).toList)
    println(lines.size)

    val ahead = Iterator(1, 2, 3).buffered
    println((ahead.headOption, ahead.headOption, ahead.toList))

    val buffer = new StringBuffer("abc")
    buffer.reverse()
    val builder = new StringBuilder("abc")
    builder.reverse
    println(s"$buffer $builder ${builder == new StringBuilder("abc")} ${buffer == new StringBuffer("cba")}")
  }
}
