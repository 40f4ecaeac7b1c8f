package rddbridge

import java.util.concurrent.LinkedBlockingQueue

import org.apache.spark._
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.storage.BlockId
import org.apache.spark.util.{AccumulatorV2, SerializableConfiguration}

final case class Part(index: Int) extends Partition

/** An RDD that computes nothing. Persisted, it names the blocks that workers cache. With a shuffle as its
  * dependency, a job on it runs the shuffle's map side alone.
  */
class Blank(context: SparkContext, count: Int, parents: Seq[Dependency[_]])
    extends RDD[(Stage.Key, Array[Byte])](context, parents) {
  override def getPartitions: Array[Partition] = Array.tabulate[Partition](count)(Part)
  override def compute(part: Partition, task: TaskContext): Iterator[(Stage.Key, Array[Byte])] = Iterator.empty
}

/** An RDD that only tells Spark on which hosts each partition of its child is best computed. */
final class Placed(context: SparkContext, @transient private val hosts: Array[Seq[String]])
    extends Blank(context, hosts.length, Nil) {
  override def getPreferredLocations(part: Partition): Seq[String] = hosts(part.index)
}

/** A partition of a stage. Spark sends a task only its own. */
final case class Share(index: Int, slices: Either[Stage.Blocks, Broadcast[Stage.Blocks]]) extends Partition

/** What all the tasks of a stage get. The bytes are opaque to Spark, and the keys are rdd's. */
final case class Work(
    bytes: Array[Byte],
    inputs: Map[Long, RDD[(Stage.Key, Array[Byte])]],
    broadcasts: Map[Long, Broadcast[Stage.Blocks]],
    shared: Shared
)

/** One of rdd's stages. Its elements are the blocks that it sends to a shuffle. */
final class Stage(context: SparkContext, @transient private val shares: Array[Partition], parents: Seq[Dependency[_]], work: Work)
    extends Blank(context, shares.length, parents) {
  override def getPartitions: Array[Partition] = shares
  override def compute(part: Partition, task: TaskContext): Iterator[(Stage.Key, Array[Byte])] =
    new Worker(id, work, part.asInstanceOf[Share], task).blocks()
}

object Stage {
  /** (target partition, map partition, sequence). Sorting by it gives a reducer its blocks in map order. */
  type Key = (Int, Int, Int)

  /** Bytes of any length, in pieces that are kind to the heap. */
  type Blocks = Array[Array[Byte]]

  /** The job's property that names the stage which rdd is waiting for. Spark runs any other only to recover. */
  val Awaited = "rdd.awaited"
}

/** What every task of the session needs. */
final case class Shared(
    binary: String,
    greeting: String,
    threads: Int,
    hadoop: Broadcast[SerializableConfiguration],
    reports: Reports
)

final class ByTarget(val numPartitions: Int) extends Partitioner {
  override def getPartition(key: Any): Int = key.asInstanceOf[Stage.Key]._1
}

/** A worker fetches whichever partitions it wants. This only tells Spark where a task had best run. */
final class Reads(parent: RDD[(Stage.Key, Array[Byte])], @transient private val nearby: Map[Int, Seq[Int]])
    extends NarrowDependency(parent) {
  override def getParents(partition: Int): Seq[Int] = nearby.getOrElse(partition, Nil)
}

/** A task's result, printed text or error. A large one waits on its executor's disk, as the block `stored`. */
final case class Report(stage: Int, partition: Int, chunks: Vector[Array[Byte]], stored: Option[BlockId])

/** Carries reports to the driver. Spark merges in only those of attempts that succeeded. */
final class Reports extends AccumulatorV2[Report, Seq[Report]] {
  val queue = new LinkedBlockingQueue[Report]

  override def isZero: Boolean = queue.isEmpty
  override def copy(): Reports = { val copied = new Reports; copied.merge(this); copied }
  override def reset(): Unit = queue.clear()
  override def add(report: Report): Unit = queue.put(report)
  override def merge(other: AccumulatorV2[Report, Seq[Report]]): Unit = other.value.foreach(add)
  override def value: Seq[Report] = queue.toArray(Array.empty[Report]).toVector
}
