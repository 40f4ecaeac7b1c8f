//! `java.time.format.DateTimeFormatter`, for `LocalDate` and `LocalDateTime`.
//!
//! `pattern` compiles the items, `print` and `parse` walk them, and `resolve` combines the parsed fields.

mod field;
mod parse;
mod pattern;
mod print;
mod resolve;

use self::pattern::Item;
use crate::scalars::lift::Compiled;
use crate::scalars::locale::{Locale, find_locale};
use rdd_core::errors::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ResolverStyle {
    Strict,
    Smart,
    Lenient,
}

pub struct Formatter {
    items: Vec<Item>,
    locale: &'static Locale,
    style: ResolverStyle,
    /// Java's ISO formatters ignore case, and their patterns here use the letters that `pattern` reserves for them.
    is_predefined: bool,
}

/// Encodes a formatter as one String, so that a script can store it and [`Compiled::cached`] can look it up.
pub fn build_key(pattern: &str, locale: &str, style: &str, is_predefined: bool) -> String {
    format!("{style}|{locale}|{is_predefined}|{pattern}")
}

impl Compiled for Formatter {
    fn compile(key: &str) -> Result<Formatter> {
        let mut parts = key.splitn(4, '|');
        let [style, locale, is_predefined, pattern] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let style = match style {
            "STRICT" => ResolverStyle::Strict,
            "LENIENT" => ResolverStyle::Lenient,
            _ => ResolverStyle::Smart,
        };
        let (locale, is_predefined) = (find_locale(locale)?, is_predefined == "true");
        Ok(Formatter { items: pattern::compile(pattern, locale, is_predefined)?, locale, style, is_predefined })
    }
}
