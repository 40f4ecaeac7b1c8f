// An array keeps its identity inside a tuple, an Option, a Map and a closure.
val words = "a b c".split(" ")
val (pair, option, table) = ((words, 1), Option(words), Map("key" -> words))
val readFirst = () => words(0)
pair._1(0) = "x"
option.get(1) = "y"
table("key")(2) = "z"
println(words.mkString(" ") + " " + readFirst())
println((pair._1 eq words, words.clone() == words))
