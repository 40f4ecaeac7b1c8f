import scala.util.Random

Random.setSeed(2024L)
println(Random.nextInt(50))
// `math.random` and a new generator do not advance the sequence.
val others = (math.random(), new Random().nextInt())
println((Random.nextDouble(), Random.nextLong(), Random.nextBoolean()))
println(f"${Random.nextGaussian()}%.9f ${Random.nextGaussian()}%.9f")
println(Random.shuffle((1 to 6).toList))
Random.setSeed(2024L)
println(Random.nextInt(50))

val drawn = sc.parallelize(1 to 3, 1).mapPartitions { rows => Random.setSeed(5); rows.map(_ => Random.nextInt(100)) }
println(drawn.collect().toList)
