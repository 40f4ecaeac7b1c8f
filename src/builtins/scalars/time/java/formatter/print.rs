//! Formats a `LocalDate` or a `LocalDateTime`.

use super::Formatter;
use super::field::{Field, to_nano_of_day};
use super::pattern::{Item, Number, NumberStyle};
use crate::scalars::time::java::push_padded;
use rdd_core::data::dates::Local;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

const UNSUPPORTED_FIELD: &str = "UnsupportedTemporalTypeException";

impl Formatter {
    pub fn format(&self, local: Local, out: &mut String) -> Result<()> {
        self.items.iter().try_for_each(|item| self.print_item(item, local, out))
    }

    fn find_value(&self, field: Field, local: Local) -> Option<i64> {
        let from_time = if local.has_time { field.get_from_time(to_nano_of_day(local.time.time())) } else { None };
        from_time.or_else(|| field.get_from_date(local.days(), self.locale.week_rule))
    }

    fn get_value(&self, field: Field, local: Local) -> Result<i64> {
        self.find_value(field, local).ok_or_else(|| reject_field(field))
    }

    /// Whether `local` has the field that `item` prints. An optional section is printed only if all its items are.
    fn is_printable(&self, item: &Item, local: Local) -> bool {
        match item {
            Item::Literal(_) | Item::Optional(_) => true,
            Item::Number(Number { field, .. }) | Item::Text { field, .. } => self.find_value(*field, local).is_some(),
            Item::OptionalFraction => local.has_time,
            Item::Padded { item, .. } => self.is_printable(item, local),
            Item::Offset(_) | Item::LocalizedOffset { .. } | Item::Zone { .. } => false,
        }
    }

    fn print_item(&self, item: &Item, local: Local, out: &mut String) -> Result<()> {
        match item {
            Item::Literal(text) => out.push_str(text),
            Item::Number(number) => print_number(number, self.get_value(number.field, local)?, out)?,
            Item::Text { field, names } => {
                out.push_str(names[(self.get_value(*field, local)? - field.get_range().start()) as usize]);
            }
            Item::OptionalFraction => {
                let fraction = format!(".{:09}", self.get_value(Field::NanoOfSecond, local)?);
                out.push_str(fraction.trim_end_matches('0').trim_end_matches('.'));
            }
            Item::Offset(_) | Item::LocalizedOffset { .. } => return Err(reject_field(Field::OffsetSeconds)),
            Item::Zone { .. } => {
                return Err(Error::thrown(
                    "DateTimeException",
                    message!("a LocalDate or LocalDateTime has no time zone to format"),
                ));
            }
            Item::Padded { width, item } => {
                let start = out.len();
                self.print_item(item, local, out)?;
                let padding = width.checked_sub(out[start..].chars().count()).ok_or_else(|| {
                    Error::thrown("DateTimeException", message!("a field exceeds its pad width of {width}", width))
                })?;
                out.insert_str(start, &" ".repeat(padding));
            }
            Item::Optional(items) if items.iter().all(|item| self.is_printable(item, local)) => {
                items.iter().try_for_each(|item| self.print_item(item, local, out))?;
            }
            Item::Optional(_) => {}
        }
        Ok(())
    }
}

fn reject_field(field: Field) -> Error {
    Error::thrown(UNSUPPORTED_FIELD, message!("Unsupported field: {name}", name = format!("{field:?}")))
}

fn print_number(number: &Number, value: i64, out: &mut String) -> Result<()> {
    let value = match number.style {
        NumberStyle::Unsigned if value < 0 => {
            return Err(Error::thrown(
                "DateTimeException",
                message!("this format cannot print the negative value {value}", value),
            ));
        }
        NumberStyle::TwoDigitYear => value.abs() % 100,
        NumberStyle::Fraction => value / 10_i64.pow(9 - number.min_width as u32),
        _ => value,
    };
    if number.style == NumberStyle::SignedIfWider && value > 0 && value.ilog10() as usize >= number.min_width {
        out.push('+');
    }
    push_padded(out, value, number.min_width);
    Ok(())
}
