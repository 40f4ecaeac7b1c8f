import scala.collection.immutable.TreeSet
import scala.collection.mutable
import scala.collection.mutable.{ArrayBuffer, ListBuffer}
import scala.util.{Try, Success, Failure}
import org.apache.spark.util.AccumulatorV2

case class Rec(n: Int, s: String, d: Double)
val Numbered = "(.*?)(\\d+)".r
def brief(rows: List[String]) = if (rows.size > 20) s"${rows.size} rows, hash ${rows.mkString.hashCode}" else rows.toString

class Box[A](var item: A)
sealed trait Shape { def size: Int }
case object Dot extends Shape { def size = 0 }
case class Line(size: Int) extends Shape
def shapeOf(n: Int): Shape = if (n % 3 == 0) Dot else Line(n)

case class Rank(n: Int, s: String) extends Ordered[Rank] {
  def compare(that: Rank) = if (n != that.n) that.n.compare(n) else s.compare(that.s)
}
class ByText[A] extends Ordering[A] {
  def compare(a: A, b: A) = a.toString.compare(b.toString)
}
class ByLength(val numPartitions: Int) extends Partitioner {
  def getPartition(key: Any) = key.toString.length % numPartitions
}
class Greatest extends AccumulatorV2[Int, Int] {
  var value = Int.MinValue
  def isZero = value == Int.MinValue
  def copy() = { val same = new Greatest; same.value = value; same }
  def reset() = value = Int.MinValue
  def add(n: Int) = value = value max n
  def merge(other: AccumulatorV2[Int, Int]) = add(other.value)
}

case class Slot[A](var item: A)
case class Journal(name: String) { val entries = ArrayBuffer[Int]() }
case class Holder[A](item: A)
class Labeled[A](val item: A, val label: Int) extends Serializable {
  override def equals(other: Any): Boolean = other match {
    case that: Labeled[_] => item == that.item
    case _ => false
  }
  override def hashCode: Int = item.##
}

class Counter extends Serializable {
  var count = 0
  def add(n: Int): Unit = count += n
  def describe: String = "count " + count
}
class Doubler extends Counter {
  override def add(n: Int): Unit = super.add(2 * n)
  override def describe: String = "doubled " + super.describe
}
trait Clamped extends Counter {
  override def add(n: Int): Unit = count += n min 5
}
class ClampedDoubler extends Doubler with Clamped
def createCounter(n: Int): Counter = if (n % 3 == 0) new Counter else if (n % 3 == 1) new Doubler else new ClampedDoubler
