//! The built-ins behind `java.text.DecimalFormat` in `prelude/formats.scala`. They follow JDK 17.

mod digits;
mod parse;
mod pattern;

use std::rc::Rc;

pub use self::parse::parse_integer_prefix;

use self::digits::Digits;
use self::pattern::DecimalPattern;
use super::lift::{Compiled, row_form};
use super::locale::{Locale, find_locale};
use crate::{Builtin, Run, declare, named};
use rdd_core::data::Value;
use rdd_core::errors::Result;

pub static BUILTINS: &[Builtin] = declare! {
    "getDecimalLayout(pattern: String): (Int, Int, Int, Int, Int)", "", "" => "",
        row_form!(|pattern: Rc<DecimalPattern>| pattern.layout.to_value());
    "formatDecimal(number: Double, pattern: String, layout: (Int, Int, Int, Int, Int), mode: RoundingMode, locale: String): String",
        "", "" => "", Run::rows(|args, _| format(args));
    "formatExactDecimal(number: BigDecimal, pattern: String, layout: (Int, Int, Int, Int, Int), mode: RoundingMode, locale: String): String",
        "", "" => "", Run::rows(|args, _| format(args));
    "parseDecimal(text: String, pattern: String, locale: String, allowsGrouping: Boolean, isIntegerOnly: Boolean): (Double, Option[Long])",
        "", "" => "",
        row_form!(|text: &str, pattern: Rc<DecimalPattern>, locale: &str, allows_grouping: bool, is_integer_only: bool| {
            parse::parse(text, &pattern, find_locale(locale)?, allows_grouping, is_integer_only)
        });
};

/// The settings that a pattern initializes and a script may change.
#[derive(Clone, Copy)]
struct Layout {
    min_integer_digits: i64,
    max_integer_digits: i64,
    min_fraction_digits: i64,
    max_fraction_digits: i64,
    /// 0 turns grouping off.
    grouping_size: i64,
}

impl Layout {
    fn to_value(self) -> Value {
        let Layout { min_integer_digits, max_integer_digits, min_fraction_digits, max_fraction_digits, grouping_size } =
            self;
        Value::tuple(
            [min_integer_digits, max_integer_digits, min_fraction_digits, max_fraction_digits, grouping_size]
                .map(Value::Int),
        )
    }

    /// Java caps the digit counts for a Double at these values. The minimums are also capped for other numbers here.
    fn from_value(tuple: &Value) -> Layout {
        const MAX_INTEGER_DIGITS: i64 = 309;
        const MAX_FRACTION_DIGITS: i64 = 340;
        let get = |index| tuple.field(index).int();
        Layout {
            min_integer_digits: get(0).min(MAX_INTEGER_DIGITS),
            max_integer_digits: get(1),
            min_fraction_digits: get(2).min(MAX_FRACTION_DIGITS),
            max_fraction_digits: get(3),
            grouping_size: get(4),
        }
    }
}

fn format(args: &[Value]) -> Result<Value> {
    let [number, pattern, layout, mode, locale] = named(args);
    let (pattern, layout, mode) = (DecimalPattern::cached(pattern.str())?, Layout::from_value(layout), mode.str());
    let locale = find_locale(locale.str())?;

    let (is_negative, digits) = match *number {
        Value::Double(number) if number.is_nan() => return Ok("NaN".into()),
        Value::Double(number) => (number.is_sign_negative(), Digits::from_double(number * 10_f64.powi(pattern.scale))),
        _ => {
            let digits = Digits::from_decimal(&rdd_core::data::decimal::number(number.fields()), pattern.scale);
            (digits.is_negative, Some(digits))
        }
    };
    let [prefix, suffix] = &pattern.affixes[usize::from(is_negative)];
    let mut out = expand_affix(prefix, locale);
    match digits {
        None => out.push('∞'),
        Some(digits) if pattern.min_exponent_digits > 0 => push_scientific(&mut out, digits, layout, mode, &pattern),
        Some(digits) => push_fixed(&mut out, digits, layout, mode, pattern.always_shows_point),
    }
    Ok(Value::Str((out + &expand_affix(suffix, locale)).into()))
}

fn expand_affix(affix: &[pattern::AffixPart], locale: &Locale) -> String {
    let mut text = String::new();
    for part in affix {
        match part {
            pattern::AffixPart::Literal(character) => text.push(*character),
            pattern::AffixPart::CurrencySymbol => text.push_str(locale.currency_symbol),
            pattern::AffixPart::CurrencyCode => text.push_str(locale.currency_code),
        }
    }
    text
}

fn push_fixed(out: &mut String, mut digits: Digits, layout: Layout, mode: &str, always_shows_point: bool) {
    digits.round(digits.point + layout.max_fraction_digits, mode);
    let integer_count = digits.point.max(layout.min_integer_digits).min(layout.max_integer_digits);
    let fraction_count = (digits.count() - digits.point).max(layout.min_fraction_digits);

    for remaining in (0..integer_count).rev() {
        out.push(digits.get(digits.point - 1 - remaining));
        if remaining > 0 && layout.grouping_size > 0 && remaining % layout.grouping_size == 0 {
            out.push(',');
        }
    }
    if integer_count == 0 && fraction_count == 0 {
        out.push('0');
    }
    if fraction_count > 0 || always_shows_point {
        out.push('.');
    }
    out.extend((0..fraction_count).map(|index| digits.get(digits.point + index)));
}

fn push_scientific(out: &mut String, mut digits: Digits, layout: Layout, mode: &str, pattern: &DecimalPattern) {
    digits.round((layout.max_integer_digits + layout.max_fraction_digits).max(1), mode);
    // In engineering notation, such as `##0.#E0`, the exponent is a multiple of the maximum number of integer digits.
    let step = layout.max_integer_digits;
    let is_engineering = step > 1 && step > layout.min_integer_digits;
    let (exponent, integer_count) = match (is_engineering, digits.count()) {
        (true, 0) => (0, 1),
        (true, _) => ((digits.point - 1).div_euclid(step) * step, (digits.point - 1).rem_euclid(step) + 1),
        (false, 0) => (0, layout.min_integer_digits),
        (false, _) => (digits.point - layout.min_integer_digits, layout.min_integer_digits),
    };

    let digit_count = digits.count().max(layout.min_integer_digits + layout.min_fraction_digits).max(integer_count);
    for index in 0..digit_count {
        if index == integer_count {
            out.push('.');
        }
        out.push(digits.get(index));
    }
    if pattern.always_shows_point && digit_count == integer_count {
        out.push('.');
    }
    let (sign, min_exponent_digits) = (if exponent < 0 { "-" } else { "" }, pattern.min_exponent_digits);
    out.push_str(&format!("E{sign}{:0min_exponent_digits$}", exponent.abs()));
}
