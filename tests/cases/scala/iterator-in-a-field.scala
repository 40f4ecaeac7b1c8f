case class Feed(items: Iterator[Int])
val feed = Feed(Iterator(1, 2))
println((feed.items.size, feed.items.sum))
