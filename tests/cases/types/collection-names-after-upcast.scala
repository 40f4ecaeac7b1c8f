import scala.collection.mutable
val collections = List[Iterable[Int]](
  List(1, 2), Vector(1, 2), Array(1, 2).toSeq, Set(1, 2), mutable.ArrayBuffer(1, 2), mutable.ListBuffer(1, 2))
collections.foreach(items => println(items.toString + " " + items.map(_ / 3)))
