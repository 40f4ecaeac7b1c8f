import org.rogach.scallop._

class Options(arguments: Seq[String]) extends ScallopConf(arguments)
println(new Options(args))
