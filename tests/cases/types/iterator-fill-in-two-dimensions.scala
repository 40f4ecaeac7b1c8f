println(Iterator.fill(2, 3)(0).size)
println(Iterator.tabulate(2, 2)(_ + _).map(_.sum).toList)
