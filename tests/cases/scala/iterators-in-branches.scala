val numbers = sc.parallelize(1 to 6, 2)
println(numbers.mapPartitionsWithIndex((i, part) => if (i == 0) part.drop(1) else part).collect().toList)
println(numbers.mapPartitions(part => if (part.isEmpty) Iterator(0) else Iterator(part.max)).collect().toList)
// What a branch has read is gone afterwards.
println(numbers.mapPartitionsWithIndex { (i, part) =>
  val total = if (i == 0) part.sum else 0
  Iterator((total, part.size))
}.collect().toList)
println(numbers.mapPartitionsWithIndex { (i, part) =>
  val total = i match { case 0 => 0; case _ => part.sum }
  Iterator((total, part.isEmpty))
}.collect().toList)
println(numbers.mapPartitions(part => Iterator((part.nonEmpty, part.sum, part.nonEmpty))).collect().toList)
println(numbers.mapPartitions(part => if (part.size > 1) part else Iterator(0)).collect().toList)
println(numbers.mapPartitions(part => 1 match { case _ if part.size < 0 => Iterator(0); case _ => part }).collect().toList)
println(numbers.mapPartitions(part => part.map(n => 6 / (n % 3)).take(2)).collect().toList)
