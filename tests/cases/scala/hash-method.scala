case class Point(x: Int, y: Double)
class Ticket(number: Int) { override def hashCode = number * 3 }

println(("spark".##, 7.##, true.##))
// `##` agrees with `==` across number types, and `hashCode` does not.
println((2.0.##, 2.0.hashCode, 2.5.##, (-1L).##, (-1L).hashCode, (1L << 40).##, 2f.##))
println(((1, "a").##, List(1, 2).##, Point(1, 2).##, new Ticket(5).##))
println(sc.parallelize(List("tea", "jam")).map(_.intern().## % 10).collect().toList)
