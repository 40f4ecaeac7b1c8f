//! The symbols of the locales that the prelude's `Locale` defines, with the values of JDK 17.

use super::messages::quoted;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// A list of names for each width: short, full and narrow.
pub type Names = [&'static [&'static str]; 3];

pub const SHORT: usize = 0;
pub const FULL: usize = 1;
pub const NARROW: usize = 2;

/// How weeks are numbered.
#[derive(Clone, Copy)]
pub struct WeekRule {
    /// From 1 for Sunday to 7 for Saturday.
    pub first_day: i64,
    /// The number of days of week 1 that must lie in its year or month.
    pub minimal_days: i64,
}

#[derive(Clone, Copy)]
pub struct Locale {
    pub name: &'static str,
    pub months: Names,
    /// Starting with Monday.
    pub weekdays: Names,
    pub quarters: Names,
    pub short_standalone_quarters: &'static [&'static str],
    pub eras: Names,
    /// The eras of `SimpleDateFormat`, which has one width.
    pub calendar_eras: &'static [&'static str],
    pub am_pm: &'static [&'static str],
    pub week_rule: WeekRule,
    pub currency_symbol: &'static str,
    pub currency_code: &'static str,
    /// The widths in which the locale uses the English names of time zones. No other zone names are bundled.
    pub english_zone_widths: &'static [usize],
}

const SHORT_MONTHS: &[&str] = &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const SHORT_WEEKDAYS: &[&str] = &["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const SHORT_QUARTERS: &[&str] = &["Q1", "Q2", "Q3", "Q4"];
const MONTH_NUMBERS: &[&str] = &["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"];
const QUARTER_NUMBERS: &[&str] = &["1", "2", "3", "4"];

pub const US: Locale = Locale {
    name: "en_US",
    months: [SHORT_MONTHS, &super::time::MONTHS, &["J", "F", "M", "A", "M", "J", "J", "A", "S", "O", "N", "D"]],
    weekdays: [SHORT_WEEKDAYS, &super::time::WEEKDAYS, &["M", "T", "W", "T", "F", "S", "S"]],
    quarters: [SHORT_QUARTERS, &["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"], QUARTER_NUMBERS],
    short_standalone_quarters: SHORT_QUARTERS,
    eras: [&["BC", "AD"], &["Before Christ", "Anno Domini"], &["B", "A"]],
    calendar_eras: &["BC", "AD"],
    am_pm: &["AM", "PM"],
    week_rule: WeekRule { first_day: 1, minimal_days: 1 },
    currency_symbol: "$",
    currency_code: "USD",
    english_zone_widths: &[SHORT, FULL],
};

const ENGLISH: Locale = Locale { name: "en", currency_symbol: "¤", currency_code: "XXX", ..US };

const ROOT: Locale = Locale {
    name: "",
    months: [SHORT_MONTHS, SHORT_MONTHS, MONTH_NUMBERS],
    weekdays: [SHORT_WEEKDAYS, SHORT_WEEKDAYS, US.weekdays[NARROW]],
    quarters: [SHORT_QUARTERS, SHORT_QUARTERS, QUARTER_NUMBERS],
    short_standalone_quarters: QUARTER_NUMBERS,
    eras: [&["BC", "AD"], &["BCE", "CE"], &["BCE", "CE"]],
    calendar_eras: &["BCE", "CE"],
    english_zone_widths: &[SHORT],
    ..ENGLISH
};

const UK: Locale = Locale {
    name: "en_GB",
    months: [
        &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sept", "Oct", "Nov", "Dec"],
        US.months[FULL],
        US.months[NARROW],
    ],
    am_pm: &["am", "pm"],
    week_rule: WeekRule { first_day: 2, minimal_days: 4 },
    currency_symbol: "£",
    currency_code: "GBP",
    english_zone_widths: &[FULL],
    ..US
};

const CHINESE: Locale = Locale {
    name: "zh",
    months: [
        &["1月", "2月", "3月", "4月", "5月", "6月", "7月", "8月", "9月", "10月", "11月", "12月"],
        &["一月", "二月", "三月", "四月", "五月", "六月", "七月", "八月", "九月", "十月", "十一月", "十二月"],
        MONTH_NUMBERS,
    ],
    weekdays: [
        &["周一", "周二", "周三", "周四", "周五", "周六", "周日"],
        &["星期一", "星期二", "星期三", "星期四", "星期五", "星期六", "星期日"],
        &["一", "二", "三", "四", "五", "六", "日"],
    ],
    quarters: [
        &["1季度", "2季度", "3季度", "4季度"],
        &["第一季度", "第二季度", "第三季度", "第四季度"],
        QUARTER_NUMBERS,
    ],
    short_standalone_quarters: &["1季度", "2季度", "3季度", "4季度"],
    eras: [&["公元前", "公元"]; 3],
    calendar_eras: &["公元前", "公元"],
    am_pm: &["上午", "下午"],
    english_zone_widths: &[SHORT],
    ..ENGLISH
};

const CHINA: Locale = Locale { name: "zh_CN", currency_symbol: "¥", currency_code: "CNY", ..CHINESE };

static LOCALES: [Locale; 6] = [US, ENGLISH, ROOT, UK, CHINA, CHINESE];

pub fn find_locale(name: &str) -> Result<&'static Locale> {
    LOCALES.iter().find(|locale| locale.name == name).ok_or_else(|| {
        Error::new(message!("the locale {name} is unsupported", name = quoted(name)))
            .help(message!("the supported locales are US, UK, ENGLISH, CHINA, CHINESE and ROOT"))
    })
}

impl Locale {
    /// Fails if the locale has its own names for time zones in this `width`.
    pub fn check_zone_names(&self, width: usize) -> Result<()> {
        if self.english_zone_widths.contains(&width) {
            return Ok(());
        }
        Err(Error::new(message!("this time zone name is unsupported in the locale {name}", name = quoted(self.name)))
            .help(message!("use `Locale.US`, or an offset such as `XXX`")))
    }
}
