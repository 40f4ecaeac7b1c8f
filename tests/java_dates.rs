//! Java's date classes: the default time zone, with the values of JDK 17, and the errors for what is unsupported.

mod common;

fn run_in_zone(zone: &str, script: &str) -> String {
    let ran = common::run(common::rdd().env("TZ", zone).args(["-e", script]));
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn daily_counts_follow_the_tz_variable() {
    let script = r#"
        val instants = List(1500000000000L, 1500048000000L, 1500051600000L, 1500078600000L)
        val day = new SimpleDateFormat("yyyy-MM-dd")
        val counts = parallelize(instants, 2).map(millis => (day.format(new Date(millis)), 1)).reduceByKey(_ + _)
        println(counts.collect().sorted.mkString(" "))"#;
    assert_eq!(run_in_zone("UTC", script), "(2017-07-14,3) (2017-07-15,1)\n");
    assert_eq!(run_in_zone("Asia/Shanghai", script), "(2017-07-14,1) (2017-07-15,3)\n");
    assert_eq!(run_in_zone("America/New_York", script), "(2017-07-13,1) (2017-07-14,3)\n");
}

#[test]
fn each_form_of_the_tz_variable_sets_the_default_zone() {
    let script = r#"
        val calendar = Calendar.getInstance()
        calendar.clear()
        calendar.set(2017, Calendar.JULY, 14)
        println(s"${TimeZone.getDefault.getID} ${calendar.getTimeInMillis} ${new Date(1500000000000L)}")"#;
    for (zone, expected) in [
        ("Asia/Shanghai", "Asia/Shanghai 1499961600000 Fri Jul 14 10:40:00 CST 2017\n"),
        (":America/New_York", "America/New_York 1500004800000 Thu Jul 13 22:40:00 EDT 2017\n"),
        ("Etc/UTC", "Etc/UTC 1499990400000 Fri Jul 14 02:40:00 UTC 2017\n"),
        ("CST-8", "GMT+08:00 1499961600000 Fri Jul 14 10:40:00 GMT+08:00 2017\n"),
        ("GMT+8", "GMT+08:00 1499961600000 Fri Jul 14 10:40:00 GMT+08:00 2017\n"),
        ("Nowhere", "GMT 1499990400000 Fri Jul 14 02:40:00 GMT 2017\n"),
    ] {
        assert_eq!(run_in_zone(zone, script), expected, "TZ={zone}");
    }
}

#[test]
fn now_is_the_wall_time_of_the_default_zone() {
    // The zones are 26 hours apart, so at any instant at least one has another date than UTC.
    for (zone, offset_hours) in [("Etc/GMT-14", 14), ("Etc/GMT+12", -12)] {
        let script = format!(
            "def readClock() = LocalDateTime.ofEpochSecond(System.currentTimeMillis() / 1000).plusHours({offset_hours})
            val (before, time, date, after) = (readClock(), LocalDateTime.now(), LocalDate.now(), readClock())
            println((before <= time && time < after.plusSeconds(1), before.toLocalDate <= date && date <= after.toLocalDate))"
        );
        assert_eq!(run_in_zone(zone, &script), "(true,true)\n", "TZ={zone}");
    }
}

#[test]
fn parse_time_and_format_time_stay_in_utc() {
    let script = r#"println(("1970-01-02".parseTime("yyyy-MM-dd"), 0L.formatTime("HH:mm")))"#;
    assert_eq!(run_in_zone("Asia/Shanghai", script), "(86400000,00:00)\n");
}

#[test]
fn try_and_catch_do_not_hide_an_unsupported_feature() {
    for (call, expected) in [
        (r#"LocalDate.parse(line, DateTimeFormatter.ofPattern("yyyy-MM-dd B"))"#, "`B` is unsupported"),
        (r#"new SimpleDateFormat("yyyy-MM-dd zzzz", Locale.CHINA).parse(line)"#, "unsupported in the locale \"zh_CN\""),
        (r#"new SimpleDateFormat("yyyy-MM-dd", "fr").parse(line)"#, "the locale \"fr\" is unsupported"),
        ("Calendar.getInstance().get(line.length + 10)", "20 is not a Calendar field"),
        ("Calendar.getInstance().getActualMaximum(Calendar.YEAR)", "is unsupported"),
        (r#"LocalDate.parse("+1" + line)"#, "outside the years -9999 to 9999"),
        (r#"line.parseTime("YYYY-MM-dd")"#, "`YYYY` means nothing"),
    ] {
        for handler in
            [format!("Try({call}).isSuccess"), format!("try {{ {call}; true }} catch {{ case _: Throwable => false }}")]
        {
            let script = format!(r#"parallelize(List("2020-01-02")).filter(line => {handler}).count()"#);
            let ran = common::run(common::rdd().args(["-e", &script]));
            assert!(ran.status == Some(1) && ran.err.contains(expected), "{script}\n{}{}", ran.out, ran.err);
        }
    }
}
