class Odd extends Partitioner {
  def numPartitions = 2
  def getPartition(key: Any) = key.asInstanceOf[Int] % 2
}
val odd = new Odd
val pairs = sc.parallelize(1 to 6, 3).map((_, 1))
println(pairs.partitionBy(odd).partitioner.get == odd)
println(Partitioner.defaultPartitioner(pairs, pairs.partitionBy(odd)).numPartitions)
println(sc.runJob(pairs.keys, (part: Iterator[Int]) => part.sum).toList)
println(sc.runJob(pairs.keys, (part: Iterator[Int]) => part.sum, Seq(2, 0)).toList)
println((TaskContext.get() == null, pairs.map(_ => TaskContext.get() == null).first()))
println(sc.parallelize(List(1.0, 20.0, Double.NaN)).histogram(Array(0.0, 10.0, Double.NaN)).toList)
sc.stop()
println(scala.util.Try(sc.parallelize(1 to 3)).isFailure)

val other = new SparkContext(new SparkConf().set("spark.default.parallelism", "5").setMaster("local[2]").setAppName("five"))
println(other.parallelize(1 to 6, 2).map((_, 1)).reduceByKey(_ + _).getNumPartitions)
other.stop()
