import java.math.RoundingMode
import java.text.{DecimalFormat, NumberFormat, ParseException, SimpleDateFormat}
import java.time.{DateTimeException, LocalDate, LocalDateTime}
import java.time.format.{DateTimeFormatter, DateTimeParseException}
import java.util.{Calendar, Date, GregorianCalendar, Locale, TimeZone}
import scala.util.Try

val date = new Date(1500000000000L)
println(List(date.getYear, date.getMonth, date.getDate, date.getDay, date.getHours, date.getMinutes, date.getSeconds))
println(s"$date, ${new Date(120, 1, 30)}")

for (id <- List("America/New_York", "Asia/Shanghai", "PST", "GMT+8", "UTC+8", "asia/tokyo")) {
  val zone = TimeZone.getTimeZone(id)
  println(s"${zone.getID}, ${zone.getDisplayName}: ${zone.getRawOffset} ${zone.getOffset(date.getTime)} ${zone.getDSTSavings} ${zone.inDaylightTime(date)}")
}

val calendar = new GregorianCalendar(2020, Calendar.FEBRUARY, 10)
println((calendar.getActualMinimum(Calendar.DAY_OF_MONTH), calendar.getActualMaximum(Calendar.DAY_OF_MONTH)))
calendar.set(2021, Calendar.JANUARY, 2, 23, 59)
calendar.setFirstDayOfWeek(Calendar.MONDAY)
calendar.setMinimalDaysInFirstWeek(4)
println((calendar.getWeekYear, calendar.get(Calendar.WEEK_OF_YEAR), calendar.get(Calendar.AM_PM) == Calendar.PM))
println((calendar.getTime, calendar.after(new GregorianCalendar(2021, 0, 2)), calendar.before(new GregorianCalendar(2021, 0, 2))))

val format = new SimpleDateFormat("yyyy", Locale.CHINA)
format.applyPattern("yyyy年MMMd日 EEEE a")
println(format.format(date))
try format.parse("today") catch { case error: ParseException => println(error.getMessage) }
println(Try(new SimpleDateFormat("yyyy-MM-ddTHH")))
try LocalDate.parse("2020/01/02") catch { case error: DateTimeParseException => println(error.getMessage) }
try LocalDate.of(2020, 1, 2).format(DateTimeFormatter.ofPattern("HH")) catch { case error: DateTimeException => println(error) }

// `yy` and `yyyy` in tasks, with a malformed row.
val short = new SimpleDateFormat("dd/MM/yy")
val lines = sc.parallelize(List("31/12/99", "01/01/21", "n/a", "1/1/2021"), 2)
println(lines.flatMap(line => Try(short.parse(line).getTime).toOption).collect().toList)
println(lines.flatMap(line => Try(LocalDate.parse(line, DateTimeFormatter.ofPattern("dd/MM/yy"))).toOption).map(_.toString).collect().toList)
println(DateTimeFormatter.ofPattern("EEE d MMM").withLocale(Locale.UK).format(LocalDateTime.of(2020, 9, 1, 0, 0)))

val decimal = new DecimalFormat()
decimal.setMaximumFractionDigits(1)
decimal.setRoundingMode(RoundingMode.HALF_UP)
println((decimal.format(1234.25), decimal.format(7), decimal.format(0.1f)))
decimal.setMinimumFractionDigits(3)
decimal.setMinimumIntegerDigits(6)
decimal.setGroupingUsed(false)
println(decimal.format(1234.25))
decimal.setMaximumIntegerDigits(2)
println(decimal.format(1997))
val formats = List(NumberFormat.getInstance(), NumberFormat.getPercentInstance(), NumberFormat.getIntegerInstance(),
  NumberFormat.getCurrencyInstance(Locale.US), NumberFormat.getCurrencyInstance(Locale.UK), NumberFormat.getCurrencyInstance(Locale.CHINA))
println(formats.map(_.format(-1234.5678)).mkString(" "))
val parsed = NumberFormat.getInstance().parse("1,234.75 kg")
println((parsed.doubleValue, parsed.intValue, parsed.longValue, NumberFormat.getIntegerInstance().parse("1,234.75")))
