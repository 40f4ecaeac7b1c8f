import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.concurrent.Callable;

/**
 * Writes the JDK's results for random patterns and inputs, which the cases in `tests/cases/jdk` compare with rdd's.
 * With JDK 17: `java tests/jdk/GenerateTables.java tests/cases/fixtures/jdk 500`. The number scales the row count.
 */
public class GenerateTables {
    static final Random random = new Random(1);
    static PrintWriter table;

    static final Locale[] LOCALES = {Locale.US, Locale.US, Locale.US, Locale.ENGLISH, Locale.UK, Locale.CHINA, Locale.ROOT};
    static final String[] ZONES = {
        "UTC", "UTC", "Asia/Shanghai", "America/New_York", "Europe/London", "Asia/Kolkata", "Australia/Lord_Howe",
        "America/Sao_Paulo", "Europe/Berlin", "GMT+8", "GMT-0330", "PST", "EST", "Asia/Singapore", "Nowhere/Land"};
    static final String[] COMMON_PATTERNS = {
        "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyyMMdd", "yyyyMMddHHmmss", "yyyyMMddHHmmssSSS", "YYYY-MM-dd", "dd/MM/yy",
        "M/d/yyyy h:mm a", "M/d/y H:m", "dd/MMM/yyyy:HH:mm:ss Z", "EEE MMM dd HH:mm:ss zzz yyyy", "yyyy-mm-dd",
        "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "yyyy-MM-dd hh:mm:ss", "yyyy-MM-DD", "MMMM d, yyyy", "EEEE, d MMMM yyyy",
        "yyyy年MM月dd日 HH时mm分", "YYYY-'W'ww-u", "YYYY-ww-e", "yyyy-MM W E", "yyyy-MM F E", "yyyy DDD kk:mm", "yyyy-MM",
        "uuuu-MM-dd KK:mm a", "yyMMdd", "HH:mm", "yyyy-MM-dd[ HH:mm[:ss]]", "G yyyy-MM-dd", "d-MMM-yy h 'o''clock' a",
        "yyyy-MM-dd HH:mm zzzz", "yyyy-MM-dd HH:mm VV", "MMM ppd yyyy HH", "yyyy-MM-dd HH:mm:ss.S", "yyyy-MM-dd a", "g A"};
    static final String[] NUMBER_PATTERNS = {
        "0.00", "#.##", "#.00", "#", "0", ".0", ".##", "#.", "00.0#", "#,##0.00", "#,###", "#,##,###", "#,####.#", "0.0%",
        "#%", "0.0‰", "$#,##0.00", "$#,##0.00;($#,##0.00)", "¤#,##0.00", "¤¤ 0", "0.00 'kg'", "'#'0", "0 o''clock", "+0;-0",
        "0.###E0", "00.##E00", "##0.##E0", "#.##E0", "0E0", ".00E0", "000000", "", "0.00元", "#.0#", "##.##%", "0.0;"};
    static final String[] FORMATTER_CONSTANTS = {
        "BASIC_ISO_DATE", "ISO_LOCAL_DATE", "ISO_DATE", "ISO_ORDINAL_DATE", "ISO_LOCAL_TIME", "ISO_TIME",
        "ISO_LOCAL_DATE_TIME", "ISO_DATE_TIME", "ISO_OFFSET_DATE_TIME", "ISO_ZONED_DATE_TIME"};

    public static void main(String[] args) throws Exception {
        Locale.setDefault(Locale.US);
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        int count = Integer.parseInt(args[1]);
        writeTable(Path.of(args[0], "simple-date-format.tsv"), count, GenerateTables::writeSimpleDateRows);
        writeTable(Path.of(args[0], "date-time-formatter.tsv"), count, GenerateTables::writeFormatterRows);
        writeTable(Path.of(args[0], "decimal-format.tsv"), count, GenerateTables::writeDecimalRows);
        writeTable(Path.of(args[0], "calendar.tsv"), count, GenerateTables::writeCalendarRow);
    }

    static void writeTable(Path path, int count, Runnable writeRows) throws Exception {
        table = new PrintWriter(path.toFile(), "UTF-8");
        for (int index = 0; index < count; index++) writeRows.run();
        table.close();
    }

    /** The result, or `!` and the exception's class. Only a parse error's index is added, since other messages may differ. */
    static String evaluate(Callable<Object> call) {
        try {
            return String.valueOf(call.call());
        } catch (DateTimeParseException error) {
            return "!DateTimeParseException" + (error.getMessage().contains(" at index ") ? " " + error.getErrorIndex() : "");
        } catch (Exception error) {
            return "!" + error.getClass().getSimpleName();
        }
    }

    static void writeRow(String expected, Object... inputs) {
        table.print(expected);
        for (Object input : inputs) table.print("\t" + input);
        table.print("\n");
    }

    @SafeVarargs
    static <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    static long pickMillis() {
        long yearEnd = LocalDate.of(1990 + random.nextInt(35), 1, 1).toEpochDay() * 86_400_000;
        long transition = pick(1615705200000L, 1636264800000L, 1616893200000L, 1635642000000L, 1541300400000L);
        return pick(
            random.nextLong(0, 1_735_000_000_000L), random.nextLong(0, 1_735_000_000L) * 1000,
            yearEnd + random.nextLong(-200, 200) * 3_600_000, yearEnd + random.nextLong(-5, 70) * 86_400_000,
            transition + random.nextLong(-4, 4) * 1_800_000 + random.nextLong(-1, 2) * 86_400_000,
            pick(random.nextLong(-70_000_000_000_000L, -13_000_000_000_000L), random.nextLong(-1L << 41, 1L << 42)));
    }

    static String pickDatePattern(String letters) {
        if (random.nextBoolean()) return pick(COMMON_PATTERNS);
        StringBuilder pattern = new StringBuilder(pick("", "yyyy-MM-dd ", "uuuu-MM-dd HH:mm "));
        for (int remaining = 1 + random.nextInt(3); remaining > 0; remaining--) {
            pattern.append(pick(letters.split("")).repeat(pick(1, 1, 1, 2, 2, 3, 4, 5)));
            pattern.append(random.nextInt(30) == 0 ? pick("'", "[", "]", "T", "#", "''") : pick(" ", " ", "-", ":", ""));
        }
        return pattern.toString();
    }

    /** Returns `text`, often with one edit. */
    static String mutate(String text) {
        if (text.isEmpty()) return text;
        int index = random.nextInt(text.length());
        String before = text.substring(0, index), after = text.substring(index + 1);
        return pick(
            text, text, text, before + after, before + random.nextInt(10) + after, before + random.nextInt(4) + after,
            before + pick(" ", "-", "+", "0", "1", ",", "E", "１") + text.substring(index), text + pick(" x", "0", "Z"),
            pick(text.toLowerCase(), text.toUpperCase(), before), text.replaceFirst("\\b\\d\\d\\b", pick("00", "13", "31")),
            text.replaceFirst("(?<=\\d\\d-)\\d\\d(?!-)", pick("29", "30", "31", "32")),
            text.replaceFirst("\\d\\d:\\d\\d(:\\d\\d)?", pick("24:00", "24:00:00", "02:30:00", "12:00")));
    }

    /** Zone names are bundled only in English. */
    static Locale pickLocale(String pattern) {
        return pattern.contains("z") ? Locale.US : pick(LOCALES);
    }

    static void writeSimpleDateRows() {
        String pattern = pickDatePattern("GyYMLwWDdFEuaHkKhmsSzZX"), zone = pick(ZONES);
        Locale locale = pickLocale(pattern);
        long millis = pickMillis();
        Callable<SimpleDateFormat> create = () -> {
            SimpleDateFormat format = new SimpleDateFormat(pattern, locale);
            format.setTimeZone(TimeZone.getTimeZone(zone));
            return format;
        };
        String formatted = evaluate(() -> create.call().format(new Date(millis)));
        writeRow(formatted, "format", pattern, locale, zone, millis);
        if (formatted.startsWith("!")) return;

        String text = mutate(formatted), parseZone = pick(zone, pick(ZONES));
        // The century of a two-digit year from 40 to 79 changes within the life of the table.
        if (pattern.matches("(?i)(.*[^y])?yy?([^y].*)?") && text.matches(".*[4-7]\\d.*")) return;
        for (String mode : List.of("lenient", "strict")) {
            writeRow(evaluate(() -> {
                SimpleDateFormat format = create.call();
                format.setTimeZone(TimeZone.getTimeZone(parseZone));
                format.setLenient(mode.equals("lenient"));
                return format.parse(text).getTime() + " " + format.getTimeZone().getID();
            }), mode, pattern, locale, parseZone, text);
        }
    }

    static void writeFormatterRows() {
        boolean isConstant = random.nextInt(6) == 0, hasTime = random.nextBoolean();
        String pattern = isConstant ? pick(FORMATTER_CONSTANTS) : pickDatePattern("GuyDMLdgQqYwWEecFahKkHmsSAnNVzOXxZ");
        Locale locale = pickLocale(pattern);
        Callable<DateTimeFormatter> create = () -> isConstant
            ? (DateTimeFormatter) DateTimeFormatter.class.getField(pattern).get(null)
            : DateTimeFormatter.ofPattern(pattern, locale);
        ZoneId zone = ZoneId.of(pick("UTC", "Z", "+05:30", "-08:00", "Asia/Shanghai", "America/New_York"));
        ZonedDateTime time = Instant.ofEpochMilli(pickMillis()).atZone(zone);
        var local = hasTime ? time.toLocalDateTime() : time.toLocalDate();
        writeRow(evaluate(() -> create.call().format(local)), "format", pattern, locale, hasTime, local);

        String formatted = evaluate(() -> create.call().format(time)), text = mutate(formatted);
        if (formatted.startsWith("!")) return;
        for (ResolverStyle style : List.of(ResolverStyle.SMART, pick(ResolverStyle.STRICT, ResolverStyle.LENIENT))) {
            String expected = evaluate(() -> {
                DateTimeFormatter formatter = create.call().withResolverStyle(style);
                return hasTime ? LocalDateTime.parse(text, formatter) : LocalDate.parse(text, formatter);
            });
            boolean exceedsYearLimit = expected.matches("[+-]\\d{5}.*");
            if (!exceedsYearLimit) writeRow(expected, style, pattern, locale, hasTime, text);
        }
        if (pattern.startsWith("ISO_LOCAL_DATE") && !text.matches("[+-]\\d{5}.*")) {
            writeRow(evaluate(() -> hasTime ? LocalDateTime.parse(text) : LocalDate.parse(text)), "default", "", "", hasTime, text);
        }
    }

    static void writeDecimalRows() {
        String pattern = random.nextInt(4) == 0 ? mutate(pick(NUMBER_PATTERNS)) + pick("", "#", ".", "%", "'") : pick(NUMBER_PATTERNS);
        RoundingMode mode = pick(RoundingMode.HALF_EVEN, RoundingMode.HALF_UP, RoundingMode.valueOf(random.nextInt(7)));
        Number number = pick(
            random.nextInt(-2000, 20000) / pick(8.0, 200.0, 1000.0, 2000.0, 1e6), random.nextGaussian() * Math.pow(10, random.nextInt(-8, 14)),
            pick(0.0, -0.0, 0.5, 0.05, 0.005, 0.0005, 9.995, 999.9999, 1e20, 1e-20, 250.0, Double.NaN, 1 / 0.0, -1 / 0.0),
            pick(random.nextLong(-100, 3000), random.nextLong(), 0L), BigDecimal.valueOf(random.nextInt(-9999, 99999), random.nextInt(6)));
        Callable<DecimalFormat> create = () -> {
            DecimalFormat format = new DecimalFormat(pattern);
            format.setRoundingMode(mode);
            return format;
        };
        String formatted = evaluate(() -> create.call().format(number)), text = mutate(formatted);
        writeRow(formatted, number.getClass().getSimpleName(), pattern, mode, number);
        if (!formatted.startsWith("!")) writeRow(evaluate(() -> create.call().parse(text)), "parse", pattern, mode, text);
    }

    static void writeCalendarRow() {
        String zone = pick(ZONES);
        Locale locale = pick(Locale.US, Locale.UK);
        long millis = pickMillis();
        Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone(zone), locale);
        calendar.setTimeInMillis(millis);
        List<String> steps = new ArrayList<>();
        String expected = evaluate(() -> {
            List<Object> results = new ArrayList<>();
            for (int remaining = random.nextInt(6); remaining > 0; remaining--) {
                String operation = pick("set", "set", "set", "add", "add", "get", "maximum", pick("clear", "reset", "strict", "zone", "week"));
                int field = 1 + random.nextInt(14), value = pick(random.nextInt(1, 8), random.nextInt(-40, 40), 0, 1);
                if (operation.equals("set") && field == Calendar.YEAR) value += 1980;
                if (operation.equals("maximum") && field == Calendar.YEAR) continue;
                steps.add(operation + " " + field + " " + value);
                switch (operation) {
                    case "set" -> calendar.set(field, value);
                    case "add" -> calendar.add(field, value);
                    case "get" -> results.add(calendar.get(field));
                    case "maximum" -> results.add(calendar.getActualMaximum(field));
                    case "clear" -> calendar.clear(field);
                    case "reset" -> calendar.clear();
                    case "strict" -> calendar.setLenient(false);
                    case "zone" -> calendar.setTimeZone(TimeZone.getTimeZone("Asia/Tokyo"));
                    default -> calendar.setFirstDayOfWeek(Calendar.MONDAY);
                }
            }
            results.add(calendar.getTimeInMillis());
            for (int field = 0; field < Calendar.FIELD_COUNT; field++) results.add(calendar.get(field));
            return results.toString().replaceAll("[\\[\\],]", "");
        });
        writeRow(expected, zone, locale, millis, String.join(",", steps));
    }
}
