import org.apache.log4j.{Level, LogManager, Logger}
import scala.util.Try

val root: Logger = LogManager.getRootLogger
val parser: org.apache.log4j.Logger = Logger.getLogger("course.parser")
sc.setLogLevel("warn")
println((root.getEffectiveLevel, parser.getName, parser.getEffectiveLevel, parser.isInfoEnabled))

def configure(logger: Logger, level: Level): Unit = logger.setLevel(level)
configure(Logger.getLogger("course"), Level.DEBUG)
println((parser.getEffectiveLevel, parser.isDebugEnabled, parser.isTraceEnabled, Logger.getLogger("courses").getEffectiveLevel))
parser.setLevel(Level.OFF)
println((parser.isEnabledFor(Level.FATAL), Logger.getLogger("course.parser.csv").getEffectiveLevel))

println(List(Level.toLevel("error"), Level.toLevel("loud"), Level.toLevel("loud", Level.ALL)))
println((Level.WARN.toInt, Level.ERROR.isGreaterOrEqual(Level.WARN), Level.toLevel("INFO") == Level.INFO))
println(Try(sc.setLogLevel("loud")).failed.get.getClass.getSimpleName)
println(sc.parallelize(1 to 3).map { n => Logger.getLogger("course.parser").info(n); n }.sum())
