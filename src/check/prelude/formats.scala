// Java's dates, and its formats for dates and numbers. The default time zone is the machine's, and the default locale US.
// The algorithms are built-ins, in `scalars/time/java` and `scalars/decimal_format`.

final class Date(val getTime: Long = System.currentTimeMillis()) extends Comparable[Date] with Serializable {
  def this(year: Int, month: Int, day: Int) = this(GregorianCalendar(1900 + year, month, day).getTimeInMillis)

  def compareTo(that: Date): Int = getTime compare that.getTime
  def before(that: Date): Boolean = getTime < that.getTime
  def after(that: Date): Boolean = getTime > that.getTime

  private def getField(field: Int): Int = getCalendarField(getTime, getDefaultZoneId(), (1, 1), field)
  def getYear: Int = getField(Calendar.YEAR) - 1900
  def getMonth: Int = getField(Calendar.MONTH)
  def getDate: Int = getField(Calendar.DATE)
  def getDay: Int = getField(Calendar.DAY_OF_WEEK) - 1
  def getHours: Int = getField(Calendar.HOUR_OF_DAY)
  def getMinutes: Int = getField(Calendar.MINUTE)
  def getSeconds: Int = getField(Calendar.SECOND)

  override def toString = formatSimpleDate(getTime, "EEE MMM dd HH:mm:ss zzz y", getDefaultZoneId(), Locale.US)
  override def hashCode = getTime.hashCode
  override def equals(other: Any) = other match { case date: Date => date.getTime == getTime; case _ => false }
}

type DateFormat = SimpleDateFormat
final class SimpleDateFormat(initialPattern: String, locale: String = Locale.US) extends Serializable {
  private var pattern = checkSimpleDatePattern(initialPattern, locale)
  private var zone = getDefaultZoneId()
  private var lenient = true

  def toPattern: String = pattern
  def applyPattern(newPattern: String): Unit = pattern = checkSimpleDatePattern(newPattern, locale)
  def getTimeZone: TimeZone = new TimeZone(zone)
  def setTimeZone(timeZone: TimeZone): Unit = zone = timeZone.getID
  def isLenient: Boolean = lenient
  def setLenient(isLenient: Boolean): Unit = lenient = isLenient

  def format(date: Date): String = format(date.getTime)
  def format(millis: Long): String = formatSimpleDate(millis, pattern, zone, locale)
  // As in Java, a zone name in the text becomes the zone of this format.
  def parse(text: String): Date = {
    val (millis, parsedZone) = parseSimpleDate(text, pattern, zone, locale, lenient)
    if (parsedZone != zone) zone = parsedZone
    new Date(millis)
  }
}

final class TimeZone(val getID: String) extends Serializable {
  def getDisplayName: String = getZoneDisplayName(getID)
  def getRawOffset: Int = getZoneRawOffset(getID)
  def getOffset(millis: Long): Int = getZoneOffset(millis, getID)
  def getDSTSavings: Int = getZoneDaylightSaving(getID)
  def useDaylightTime: Boolean = getDSTSavings != 0
  def inDaylightTime(date: Date): Boolean = getCalendarField(date.getTime, getID, (1, 1), Calendar.DST_OFFSET) != 0
  override def toString = getID
  override def hashCode = getID.hashCode
  override def equals(other: Any) = other match { case zone: TimeZone => zone.getID == getID; case _ => false }
}

object TimeZone {
  def getDefault(): TimeZone = new TimeZone(getDefaultZoneId())
  def getTimeZone(id: String): TimeZone = new TimeZone(normalizeZoneId(id))
}

// A locale is its name.
object Locale {
  def US = "en_US"
  def UK = "en_GB"
  def ENGLISH = "en"
  def CHINA = "zh_CN"
  def PRC = CHINA
  def SIMPLIFIED_CHINESE = CHINA
  def CHINESE = "zh"
  def ROOT = ""
  def getDefault() = US
}

// As in Java, `set` and `clear` take effect together, when the time or a field is next read.
final class Calendar(private var zone: String, private var weekRule: (Int, Int)) extends Comparable[Calendar] with Serializable {
  // `None` after `clear()`.
  private var baseMillis: Option[Long] = Some(System.currentTimeMillis())
  // The zone in which the fields were last computed. `setTimeZone` alone does not recompute them.
  private var baseZone = zone
  // The week of the year and of the month, if a change of `weekRule` renumbered them while assignments were pending.
  private var baseWeeks: Option[(Int, Int)] = None
  private var assignments = List[(Int, Option[Int])]()
  private var lenient = true

  def setTimeInMillis(millis: Long): Unit = {
    baseMillis = Some(millis)
    baseZone = zone
    baseWeeks = None
    assignments = Nil
  }
  def getTimeInMillis: Long = {
    if (baseMillis.isEmpty || assignments.nonEmpty)
      setTimeInMillis(resolveCalendar(baseMillis, baseZone, baseWeeks, assignments, zone, weekRule, lenient))
    baseMillis.get
  }
  private def computeFields(): Long = {
    val millis = getTimeInMillis
    baseZone = zone
    baseWeeks = None
    millis
  }
  def getTime: Date = new Date(getTimeInMillis)
  def setTime(date: Date): Unit = setTimeInMillis(date.getTime)

  def getTimeZone: TimeZone = new TimeZone(zone)
  def setTimeZone(timeZone: TimeZone): Unit = zone = timeZone.getID
  def isLenient: Boolean = lenient
  def setLenient(isLenient: Boolean): Unit = lenient = isLenient
  private def setWeekRule(rule: (Int, Int)): Unit = if (rule != weekRule) {
    weekRule = rule
    if (assignments.nonEmpty) {
      val withoutWeeks = assignments ++ List((Calendar.WEEK_OF_YEAR, None), (Calendar.WEEK_OF_MONTH, None))
      val millis = resolveCalendar(baseMillis, baseZone, None, withoutWeeks, zone, rule, true)
      def getWeek(field: Int) = getCalendarField(millis, zone, rule, field)
      baseWeeks = Some((getWeek(Calendar.WEEK_OF_YEAR), getWeek(Calendar.WEEK_OF_MONTH)))
    }
  }
  def getFirstDayOfWeek: Int = weekRule._1
  def setFirstDayOfWeek(day: Int): Unit = setWeekRule((day, weekRule._2))
  def getMinimalDaysInFirstWeek: Int = weekRule._2
  def setMinimalDaysInFirstWeek(dayCount: Int): Unit = setWeekRule((weekRule._1, dayCount))

  def get(field: Int): Int = getCalendarField(computeFields(), zone, weekRule, field)
  def getWeekYear: Int = getCalendarWeekYear(computeFields(), zone, weekRule)
  // These leave pending assignments pending.
  def getActualMinimum(field: Int): Int = getCalendarMinimum(peekMillis(), zone, weekRule, field)
  def getActualMaximum(field: Int): Int = getCalendarMaximum(peekMillis(), zone, weekRule, field)
  private def peekMillis(): Long =
    if (baseMillis.isDefined && assignments.isEmpty) baseMillis.get
    else resolveCalendar(baseMillis, baseZone, baseWeeks, assignments, zone, weekRule, true)

  private def assign(field: Int, value: Option[Int]): Unit = assignments = assignments.filter(_._1 != field) :+ ((field, value))
  def set(field: Int, value: Int): Unit = assign(field, Some(value))
  def set(year: Int, month: Int, day: Int): Unit = {
    set(Calendar.YEAR, year)
    set(Calendar.MONTH, month)
    set(Calendar.DATE, day)
  }
  def set(year: Int, month: Int, day: Int, hour: Int, minute: Int): Unit = {
    set(year, month, day)
    set(Calendar.HOUR_OF_DAY, hour)
    set(Calendar.MINUTE, minute)
  }
  def set(year: Int, month: Int, day: Int, hour: Int, minute: Int, second: Int): Unit = {
    set(year, month, day, hour, minute)
    set(Calendar.SECOND, second)
  }
  def clear(field: Int): Unit = assign(field, None)
  def clear(): Unit = {
    baseMillis = None
    assignments = Nil
  }
  def add(field: Int, amount: Int): Unit = if (amount != 0) {
    val millis = computeFields()
    if (field <= Calendar.MONTH) assignments = addCalendarMonths(millis, zone, weekRule, field, amount)
    else setTimeInMillis(addCalendarDuration(millis, zone, weekRule, field, amount))
  }

  def compareTo(that: Calendar): Int = getTimeInMillis compare that.getTimeInMillis
  def before(that: Calendar): Boolean = compareTo(that) < 0
  def after(that: Calendar): Boolean = compareTo(that) > 0
}

object Calendar {
  def getInstance(): Calendar = getInstance(Locale.US)
  def getInstance(locale: String): Calendar = new Calendar(getDefaultZoneId(), getLocaleWeekRule(locale))
  def getInstance(zone: TimeZone): Calendar = getInstance(zone, Locale.US)
  def getInstance(zone: TimeZone, locale: String): Calendar = new Calendar(zone.getID, getLocaleWeekRule(locale))

  def ERA = 0
  def YEAR = 1
  def MONTH = 2
  def WEEK_OF_YEAR = 3
  def WEEK_OF_MONTH = 4
  def DAY_OF_MONTH = 5
  def DAY_OF_YEAR = 6
  def DAY_OF_WEEK = 7
  def DAY_OF_WEEK_IN_MONTH = 8
  def AM_PM = 9
  def HOUR = 10
  def HOUR_OF_DAY = 11
  def MINUTE = 12
  def SECOND = 13
  def MILLISECOND = 14
  def ZONE_OFFSET = 15
  def DST_OFFSET = 16
  def DATE = 5

  def SUNDAY = 1
  def MONDAY = 2
  def TUESDAY = 3
  def WEDNESDAY = 4
  def THURSDAY = 5
  def FRIDAY = 6
  def SATURDAY = 7

  def JANUARY = 0
  def FEBRUARY = 1
  def MARCH = 2
  def APRIL = 3
  def MAY = 4
  def JUNE = 5
  def JULY = 6
  def AUGUST = 7
  def SEPTEMBER = 8
  def OCTOBER = 9
  def NOVEMBER = 10
  def DECEMBER = 11

  def AM = 0
  def PM = 1
}

type GregorianCalendar = Calendar
object GregorianCalendar {
  def apply(): Calendar = Calendar.getInstance()
  def apply(zone: TimeZone): Calendar = Calendar.getInstance(zone)
  def apply(year: Int, month: Int, day: Int, hour: Int = 0, minute: Int = 0, second: Int = 0): Calendar = {
    val calendar = Calendar.getInstance()
    calendar.clear()
    calendar.set(year, month, day, hour, minute, second)
    calendar
  }
}

type NumberFormat = DecimalFormat
final class DecimalFormat(initialPattern: String = "#,##0.###", locale: String = Locale.US) extends Serializable {
  private var pattern = ""
  private var minIntegerDigits = 0
  private var maxIntegerDigits = 0
  private var minFractionDigits = 0
  private var maxFractionDigits = 0
  private var groupingSize = 0
  private var usesGrouping = false
  private var isIntegerOnly = false
  private var mode = BigDecimal.RoundingMode.HALF_EVEN
  applyPattern(initialPattern)

  def applyPattern(newPattern: String): Unit = {
    val layout = getDecimalLayout(newPattern)
    pattern = newPattern
    minIntegerDigits = layout._1
    maxIntegerDigits = layout._2
    minFractionDigits = layout._3
    maxFractionDigits = layout._4
    groupingSize = layout._5
    usesGrouping = groupingSize > 0
  }
  def setMinimumIntegerDigits(count: Int): Unit = {
    minIntegerDigits = count max 0
    maxIntegerDigits = maxIntegerDigits max minIntegerDigits
  }
  def setMaximumIntegerDigits(count: Int): Unit = {
    maxIntegerDigits = count max 0
    minIntegerDigits = minIntegerDigits min maxIntegerDigits
  }
  def setMinimumFractionDigits(count: Int): Unit = {
    minFractionDigits = count max 0
    maxFractionDigits = maxFractionDigits max minFractionDigits
  }
  def setMaximumFractionDigits(count: Int): Unit = {
    maxFractionDigits = count max 0
    minFractionDigits = minFractionDigits min maxFractionDigits
  }
  def setGroupingSize(size: Int): Unit = groupingSize = size
  def setGroupingUsed(isUsed: Boolean): Unit = usesGrouping = isUsed
  def setParseIntegerOnly(isOnly: Boolean): Unit = isIntegerOnly = isOnly
  def setRoundingMode(roundingMode): Unit = mode = roundingMode

  private def getLayout =
    (minIntegerDigits, maxIntegerDigits, minFractionDigits, maxFractionDigits, if (usesGrouping) groupingSize else 0)
  def format(number: Long): String = format(BigDecimal(number))
  def format(number: Double): String = formatDecimal(number, pattern, getLayout, mode, locale)
  def format(number: BigInt): String = format(BigDecimal(number))
  def format(number: BigDecimal): String = formatExactDecimal(number, pattern, getLayout, mode, locale)
  def parse(text: String): ParsedNumber = {
    val (double, long) = parseDecimal(text, pattern, locale, usesGrouping, isIntegerOnly)
    new ParsedNumber(double, long)
  }
}

// The `java.lang.Number` that `DecimalFormat.parse` returns: a Long if the value is an integer, and otherwise a Double.
final class ParsedNumber(val doubleValue: Double, long: Option[Long]) extends Serializable {
  def floatValue: Float = doubleValue.toFloat
  def longValue: Long = long.getOrElse(doubleValue.toLong)
  def intValue: Int = long.map(_.toInt).getOrElse(doubleValue.toInt)
  override def toString = long.map(_.toString).getOrElse(doubleValue.toString)
}

object NumberFormat {
  def getInstance(locale: String = Locale.US): DecimalFormat = new DecimalFormat("#,##0.###", locale)
  def getNumberInstance(locale: String = Locale.US): DecimalFormat = getInstance(locale)
  def getPercentInstance(locale: String = Locale.US): DecimalFormat = new DecimalFormat("#,##0%", locale)
  def getCurrencyInstance(locale: String = Locale.US): DecimalFormat =
    new DecimalFormat(if (locale == Locale.ROOT) "¤\u00a0#,##0.00" else "¤#,##0.00", locale)
  def getIntegerInstance(locale: String = Locale.US): DecimalFormat = {
    val format = new DecimalFormat("#,##0", locale)
    format.setParseIntegerOnly(true)
    format
  }
}

// Of `java.time`, LocalDate and LocalDateTime are built in. Their `parse` and `format` take a formatter's key.
final class DateTimeFormatter(pattern: String, locale: String, style: String, isPredefined: Boolean) extends Serializable {
  private val key = compileFormatter(pattern, locale, style, isPredefined)
  def asLibraryValue = key
  def withLocale(newLocale: String): DateTimeFormatter = new DateTimeFormatter(pattern, newLocale, style, isPredefined)
  def withResolverStyle(newStyle: String): DateTimeFormatter = new DateTimeFormatter(pattern, locale, newStyle, isPredefined)
  def format(date: LocalDate): String = date.format(key)
  def format(time: LocalDateTime): String = time.format(key)
}

// `scalars/time/java/formatter/pattern.rs` defines the letters `f`, `i` and `j` of the predefined formatters.
object DateTimeFormatter {
  def ofPattern(pattern: String, locale: String = Locale.US): DateTimeFormatter =
    new DateTimeFormatter(pattern, locale, ResolverStyle.SMART, false)
  private def predefine(pattern: String) = new DateTimeFormatter(pattern, Locale.US, ResolverStyle.STRICT, true)
  def BASIC_ISO_DATE = predefine("iiiiMMdd[jjjj]")
  def ISO_LOCAL_DATE = predefine("uuuu-MM-dd")
  def ISO_DATE = predefine("uuuu-MM-dd[XXXXX]")
  def ISO_ORDINAL_DATE = predefine("uuuu-DDD[XXXXX]")
  def ISO_LOCAL_TIME = predefine("HH:mm[:ssf]")
  def ISO_TIME = predefine("HH:mm[:ssf][XXXXX]")
  def ISO_LOCAL_DATE_TIME = predefine("uuuu-MM-dd'T'HH:mm[:ssf]")
  def ISO_DATE_TIME = predefine("uuuu-MM-dd'T'HH:mm[:ssf][XXXXX['['VV']']]")
  def ISO_OFFSET_DATE_TIME = predefine("uuuu-MM-dd'T'HH:mm[:ssf]jjjjj")
  def ISO_ZONED_DATE_TIME = predefine("uuuu-MM-dd'T'HH:mm[:ssf]jjjjj['['VV']']")
}

object ResolverStyle {
  def STRICT = "STRICT"
  def SMART = "SMART"
  def LENIENT = "LENIENT"
}

def `LocalDate.now`(): LocalDate = LocalDateTime.now().toLocalDate
def `LocalDateTime.now`(): LocalDateTime = {
  val millis = System.currentTimeMillis()
  LocalDateTime.ofEpochSecond(millis / 1000, (millis % 1000).toInt * 1000000, getZoneOffset(millis, getDefaultZoneId()) / 1000)
}
def `LocalDateTime.of`(year: Int, month: Int, day: Int, hour: Int, minute: Int, second: Int = 0, nanos: Int = 0) =
  LocalDate.of(year, month, day).atTime(hour, minute, second, nanos)

object ZoneOffset {
  def UTC = 0
  def ofHours(hours: Int): Int = 3600 * hours
}

// A unit is its name, which `until` and `plus` take.
object ChronoUnit {
  def YEARS = "Years"
  def MONTHS = "Months"
  def WEEKS = "Weeks"
  def DAYS = "Days"
  def HOURS = "Hours"
  def MINUTES = "Minutes"
  def SECONDS = "Seconds"
  def MILLIS = "Milliseconds"
}
def `String.between`(unit: String)(start, end) = start.until(end, unit)
