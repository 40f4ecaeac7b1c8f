//! How the cells of one column are written, and so parsed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::numbers::{DecimalMark, split_digits};
use rdd_builtins::scalars::time::loose::{self, DateOrder};
use rdd_core::data::dates::{Local, push_clock};

/// A field is `None` if neither an option nor the column's cells determine it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Notation {
    pub mark: Option<DecimalMark>,
    pub order: Option<DateOrder>,
    /// Whether the cells are timestamps with an offset.
    pub has_offsets: bool,
    /// Whether the cells are times of day, which are read by [`pad_time_of_day`].
    pub is_time_of_day: bool,
}

impl Notation {
    /// A LocalDateTime if `has_time`, and otherwise a LocalDate.
    pub fn parse_date(self, cell: &str, has_time: bool) -> Option<Local> {
        loose::parse_date(cell.trim())?.resolve(self.order)?.with_time(has_time)
    }
}

/// A time of day, or a duration under 100 hours, as zero-padded 24-hour text, whose order is that of the times.
pub fn pad_time_of_day(cell: &str) -> Option<Cow<'_, str>> {
    let (hours, rest) = split_digits(cell);
    if let [b':', b'0'..=b'5', b'0'..=b'9', seconds @ ..] = rest.as_bytes() {
        let is_complete = match seconds {
            [] | [b':', b'0'..=b'5', b'0'..=b'9'] => true,
            [b':', b'0'..=b'5', b'0'..=b'9', b'.', fraction @ ..] | [b'.', fraction @ ..] => {
                fraction.iter().all(u8::is_ascii_digit)
            }
            _ => false,
        };
        match hours.len() {
            1 if is_complete => return Some(format!("0{cell}").into()),
            2 if is_complete => return Some(cell.into()),
            _ => {}
        }
    }

    let time = loose::parse_time_of_day(cell)?;
    let mut padded = String::new();
    push_clock(&mut padded, time.duration_since(jiff::civil::Time::MIN).as_secs(), time.subsec_nanosecond().into());
    if cell.matches([':', '秒', '分']).count() < 2 {
        padded.truncate("00:00".len());
    }
    Some(padded.into())
}
