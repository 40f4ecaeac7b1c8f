sc.stop()
val three = new SparkConf().setMaster("local[3]").setAppName("three").set("colour", "red")
val five = new SparkConf().setMaster("local[1]").setAppName("five").set("spark.default.parallelism", "5")
println((three.get("spark.app.name"), five.get("spark.app.name"), five.contains("colour")))

class Holder { var conf: SparkConf = _ }
val holder = new Holder
holder.conf = five
val first = new SparkContext(holder.conf)
println((first.appName, first.defaultParallelism))
// The context has a copy, and gives copies.
five.set("late", "1")
first.getConf.set("later", "2")
println((first.getConf.contains("late"), first.getConf.contains("later"), five.get("late")))
println(SparkContext.getOrCreate(three).defaultParallelism)
first.stop()

val second = new SparkContext(three)
println((second.appName, second.master, second.defaultParallelism, second.getConf.get("colour")))
println(second.parallelize(1 to 6, 2).map((_, 1)).reduceByKey(_ + _).getNumPartitions)
second.stop()

val third = new SparkContext("local[4]", "four", three)
println((third.appName, third.defaultParallelism, third.getConf.get("colour"), three.get("spark.master")))
third.stop()

val session = org.apache.spark.sql.SparkSession.builder().config(five).appName("session").getOrCreate()
println((session.sparkContext.appName, session.sparkContext.defaultParallelism, five.get("spark.app.name")))
session.stop()
