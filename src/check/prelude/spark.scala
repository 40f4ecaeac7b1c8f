// What Spark asks a program to extend, and the parts of its API that follow from others.

abstract class OwnPartitioner extends Serializable {
  def numPartitions: Int
  def getPartition(key: Any): Int
  final def asLibraryValue[K]: Partitioner[K] = CustomPartitioner[K](numPartitions, key => getPartition(key))
}

// Each task adds to an empty copy, and the driver merges those when the job ends.
abstract class AccumulatorV2[In, Out] extends Serializable {
  def isZero: Boolean
  def copy(): AccumulatorV2[In, Out]
  def reset(): Unit
  def add(value: In): Unit
  def merge(other: AccumulatorV2[In, Out]): Unit
  def value: Out

  var isRegistered = false
  var name = Option.empty[String]
  def copyAndReset(): AccumulatorV2[In, Out] = {
    val empty = copy()
    empty.reset()
    empty
  }
  final def copyForTask: AccumulatorV2[In, Out] = {
    if (!isRegistered) throw new UnsupportedOperationException("Accumulator must be registered before send to executor")
    val empty = copyAndReset()
    assert(empty.isZero, "copyAndReset must return a zero value copy")
    empty
  }
}

def `SparkContext.register`[In, Out](accumulator: AccumulatorV2[In, Out], name: String = ""): Unit = {
  if (accumulator.isRegistered) throw new IllegalStateException("Cannot register an Accumulator twice.")
  accumulator.isRegistered = true
  accumulator.name = Some(name).filter(_.nonEmpty)
  registerAccumulator(accumulator)
}
def `SparkContext.register`(accumulator: LongAccumulator, name: String = ""): Unit = ()
def `SparkContext.register`(accumulator: DoubleAccumulator, name: String = ""): Unit = ()

// Spark's logs go to standard error, and no answer depends on them.
trait Logging {
  def logDebug(message: => String): Unit = ()
  def logInfo(message: => String): Unit = ()
  def logWarning(message: => String): Unit = System.err.println(message)
  def logError(message: => String): Unit = System.err.println(message)
}

// An approximate job always has time to finish here, so its answer is exact.
case class BoundedDouble(mean: Double) {
  def low = mean
  def high = mean
  def confidence = 1.0
  override def toString = f"[$low%.3f, $high%.3f]"
}

final class PartialResult[R](val initialValue: R) {
  def getFinalValue(): R = initialValue
  def isInitialValueFinal = true
  override def toString = s"(final: $initialValue)"
}

def `RDD.countApprox`[A](rdd: RDD[A])(timeout: Long, confidence: Double = 0.95) =
  new PartialResult(BoundedDouble(rdd.count()))
def `RDD.sumApprox`[A](rdd: RDD[A])(timeout: Long, confidence: Double = 0.95) = new PartialResult(BoundedDouble(rdd.sum()))
def `RDD.meanApprox`[A](rdd: RDD[A])(timeout: Long, confidence: Double = 0.95) = new PartialResult(BoundedDouble(rdd.mean()))
def `RDD.countByValueApprox`[A](rdd: RDD[A])(timeout: Long, confidence: Double = 0.95) =
  new PartialResult(rdd.countByValue().transform((_, count) => BoundedDouble(count)))
def `RDD.countByKeyApprox`[K, V](rdd: RDD[(K, V)])(timeout: Long, confidence: Double = 0.95) =
  new PartialResult(rdd.countByKey().transform((_, count) => BoundedDouble(count)))
def `RDD.countApproxDistinctByKey`[K, V](rdd: RDD[(K, V)])(relativeSD: Double = 0.05, numPartitions: Int = rdd.getNumPartitions) =
  rdd.aggregateByKey(Set[V](), numPartitions)(_ + _, _ ++ _).mapValues(_.size.toLong)

def `SparkContext.runJob`[A, R](rdd: RDD[A], f: Iterator[A] => R): Array[R] = rdd.mapPartitions(part => List(f(part))).collect()
def `SparkContext.runJob`[A, R](rdd: RDD[A], f: Iterator[A] => R, partitions: List[Int]): Array[R] = {
  for (wanted <- partitions) require(wanted >= 0 && wanted < rdd.getNumPartitions, s"there is no partition $wanted")
  val chosen = rdd.mapPartitionsWithIndex((index, part) => if (partitions.contains(index)) List((index, f(part))) else Nil)
  partitions.map(chosen.collect().toMap).toArray
}

def `SparkConf.setAll`(conf: SparkConf)(settings: List[(String, String)]): SparkConf =
  settings.foldLeft(conf)((conf, setting) => conf.set(setting._1, setting._2))

def `TaskContext.get`() = if (isInTask()) TaskContext else null
