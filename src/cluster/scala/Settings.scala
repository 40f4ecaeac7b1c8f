package rddbridge

import org.apache.spark.SparkConf
import org.apache.spark.network.util.JavaUtils.byteStringAsMb
import org.apache.spark.serializer.KryoSerializer

/** What rdd adds to the user's settings. */
object Settings {
  private val Overhead = "spark.executor.memoryOverhead"
  private val JavaOptions = "spark.executor.defaultJavaOptions"

  /** Each task has a worker of this many mebibytes. */
  def apply(mebibytes: Long, jvmOptions: String): SparkConf = {
    val settings = new SparkConf().setIfMissing("spark.serializer", classOf[KryoSerializer].getName)
    val workers = tasks(settings.getInt("spark.executor.cores", 1), settings)
    // Workers live outside the heap, and YARN and Kubernetes kill what exceeds its allowance.
    settings.set(Overhead, s"${sparksOverhead(settings) + workers * mebibytes}m")
    settings.set(JavaOptions, s"$jvmOptions ${settings.get(JavaOptions, "")}".trim)
    // Reports are passed on as they come, and rdd has its own limit on what an action collects.
    settings.setIfMissing("spark.driver.maxResultSize", "0")
  }

  /** The cores that a task takes, which may be a fraction. */
  def cpus(settings: SparkConf): Double = settings.getDouble("spark.task.cpus", 1)

  /** How many tasks these cores run at once. */
  def tasks(cores: Int, settings: SparkConf): Long = (BigDecimal(cores) / BigDecimal(cpus(settings))).toLong.max(1)

  /** What Spark would allow by itself, in mebibytes. */
  private def sparksOverhead(settings: SparkConf): Long = settings.getOption(Overhead).map(byteStringAsMb).getOrElse {
    val factor = settings.getOption(Overhead + "Factor").orElse(settings.getOption("spark.kubernetes.memoryOverheadFactor"))
    val share = factor.fold(0.1)(_.toDouble) * byteStringAsMb(settings.get("spark.executor.memory", "1g"))
    share.toLong.max(byteStringAsMb(settings.get("spark.executor.minMemoryOverhead", "384m")))
  }
}
