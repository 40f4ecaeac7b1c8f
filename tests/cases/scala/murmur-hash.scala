import scala.util.hashing.MurmurHash3

val words = List("", "a", "ab", "spark", "naïve", "x😀", "dataflow")
println(words.map(word => MurmurHash3.stringHash(word)))
println(sc.parallelize(words).map(word => MurmurHash3.stringHash(word, -7)).collect().toList)
println(words.map(word => MurmurHash3.bytesHash(word.getBytes("UTF-8"))))
println(words.map(word => scala.util.hashing.MurmurHash3.bytesHash(word.getBytes("UTF-8"), 3)))
