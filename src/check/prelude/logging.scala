// The API of log4j 1.2, which Spark programs use for their own messages.

final class Level(name: String, priority: Int) extends Serializable {
  def toInt: Int = priority
  def isGreaterOrEqual(other: Level): Boolean = priority >= other.toInt
  override def toString = name
  override def hashCode = priority
  override def equals(other: Any) = other match { case level: Level => level.toInt == priority; case _ => false }
}

object Level {
  def OFF: Level = new Level("OFF", Int.MaxValue)
  def FATAL: Level = new Level("FATAL", 50000)
  def ERROR: Level = new Level("ERROR", 40000)
  def WARN: Level = new Level("WARN", 30000)
  def INFO: Level = new Level("INFO", 20000)
  def DEBUG: Level = new Level("DEBUG", 10000)
  def TRACE: Level = new Level("TRACE", 5000)
  def ALL: Level = new Level("ALL", Int.MinValue)

  def toLevel(name: String): Level = toLevel(name, DEBUG)
  def toLevel(name: String, default: Level): Level =
    List(OFF, FATAL, ERROR, WARN, INFO, DEBUG, TRACE, ALL).find(_.toString.equalsIgnoreCase(name)).getOrElse(default)
}

// The root logger's name is empty. Events go to standard error in Spark's default layout, without the timestamp.
final class Logger(name: String) extends Serializable {
  def getName: String = if (name.isEmpty) "root" else name
  def setLevel(level: Level): Unit = setLoggerLevel(name, level.toString)
  def getEffectiveLevel: Level = Level.toLevel(findLoggerLevel(name))
  def isEnabledFor(level: Level): Boolean = level.isGreaterOrEqual(getEffectiveLevel)
  def isTraceEnabled: Boolean = isEnabledFor(Level.TRACE)
  def isDebugEnabled: Boolean = isEnabledFor(Level.DEBUG)
  def isInfoEnabled: Boolean = isEnabledFor(Level.INFO)

  def log[A](level: Level, message: A): Unit =
    if (isEnabledFor(level)) System.err.println(s"$level ${getName.substring(getName.lastIndexOf('.') + 1)}: $message")
  def trace[A](message: A): Unit = log(Level.TRACE, message)
  def debug[A](message: A): Unit = log(Level.DEBUG, message)
  def info[A](message: A): Unit = log(Level.INFO, message)
  def warn[A](message: A): Unit = log(Level.WARN, message)
  def error[A](message: A): Unit = log(Level.ERROR, message)
  def fatal[A](message: A): Unit = log(Level.FATAL, message)

  def log[A](level: Level, message: A, cause: Throwable): Unit = log(level, s"$message\n$cause")
  def trace[A](message: A, cause: Throwable): Unit = log(Level.TRACE, message, cause)
  def debug[A](message: A, cause: Throwable): Unit = log(Level.DEBUG, message, cause)
  def info[A](message: A, cause: Throwable): Unit = log(Level.INFO, message, cause)
  def warn[A](message: A, cause: Throwable): Unit = log(Level.WARN, message, cause)
  def error[A](message: A, cause: Throwable): Unit = log(Level.ERROR, message, cause)
  def fatal[A](message: A, cause: Throwable): Unit = log(Level.FATAL, message, cause)

  override def hashCode = name.hashCode
  override def equals(other: Any) = other match { case logger: Logger => logger.getName == getName; case _ => false }
}

object Logger {
  def getRootLogger(): Logger = new Logger("")
  def getLogger(name: String): Logger = new Logger(name)
  def getLogger(owner: Class): Logger = new Logger(owner.getName)
}

object LogManager {
  def getRootLogger(): Logger = Logger.getRootLogger()
  def getLogger(name: String): Logger = Logger.getLogger(name)
  def getLogger(owner: Class): Logger = Logger.getLogger(owner)
}

def `SparkContext.setLogLevel`(name: String): Unit = {
  val level = Level.toLevel(name)
  require(
    level.toString.equalsIgnoreCase(name),
    s"the log level $name is not one of ALL, TRACE, DEBUG, INFO, WARN, ERROR, FATAL and OFF"
  )
  Logger.getRootLogger().setLevel(level)
}
def setLogLevel(name: String): Unit = `SparkContext.setLogLevel`(name)
