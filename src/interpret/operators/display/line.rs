//! A series as a line. It is drawn in Braille patterns, each of which has two columns of four dots.

use super::chart::figure;
use rdd_core::data::dates::Local;
use rdd_core::data::{Class, Value};
use rdd_core::draw::{self, WIDTH, right_aligned, widest};

const ROWS: usize = 12;
const DOTS_ACROSS: usize = 2;
const DOTS_DOWN: usize = 4;
/// The bit of each dot in a pattern, by its row and column.
const BITS: [[u32; DOTS_ACROSS]; DOTS_DOWN] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// Where a date lies along a line, in seconds. It may be text, such as `2015-03`.
pub fn place_in_time(key: &Value) -> Option<f64> {
    let local = match key {
        Value::Record(Class::DATE | Class::DATE_TIME, fields) => Local::of(fields),
        Value::Str(text) => Local::parse_iso(text).or_else(|| Local::parse_iso(&format!("{text}-01")))?,
        _ => return None,
    };
    Some(local.seconds() as f64)
}

pub fn number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::Int(number) => *number as f64,
        Value::Double(number) => *number,
        Value::Record(Class::FLOAT, parts) => parts[0].double(),
        Value::Record(Class::BIG, _) => rdd_builtins::scalars::big_to_double(value),
        Value::Option(content) => return number(content.as_deref()?),
        _ => return None,
    };
    number.is_finite().then_some(number)
}

/// `points` are in order of their first halves, and `ends` are the first and the last key.
pub fn drawn(points: &[(f64, f64)], ends: [&Value; 2], are_whole: bool, screen_width: Option<usize>) -> String {
    let (low, high) =
        points.iter().fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.1), high.max(point.1)));
    let labels = [high, low].map(|end| figure(&if are_whole { Value::Int(end as i64) } else { Value::Double(end) }));
    let margin = widest(&labels);
    let columns = screen_width.unwrap_or(WIDTH).min(2 * WIDTH).saturating_sub(margin + 3).max(8);

    let (first, last) = (points[0].0, points[points.len() - 1].0);
    let dots = points
        .iter()
        .map(|&(x, y)| (scaled(x, first, last, columns * DOTS_ACROSS), scaled(y, high, low, ROWS * DOTS_DOWN)));
    let mut patterns = vec![vec![0; columns]; ROWS];
    for (from, to) in dots.clone().zip(dots.clone().skip(1).chain(dots.clone().next_back())) {
        let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)).max(1);
        for step in 0..=steps {
            let [x, y] = [(from.0, to.0), (from.1, to.1)]
                .map(|(from, to)| (from * (steps - step) + to * step + steps / 2) / steps);
            patterns[y / DOTS_DOWN][x / DOTS_ACROSS] |= BITS[y % DOTS_DOWN][x % DOTS_ACROSS];
        }
    }

    let mut text = String::new();
    for (row, patterns) in patterns.iter().enumerate() {
        let label = [0, ROWS - 1].iter().position(|&end| end == row).map(|end| labels[end].as_str());
        let dots: String =
            patterns.iter().map(|&bits| char::from_u32(0x2800 + bits).filter(|_| bits != 0).unwrap_or(' ')).collect();
        let line =
            format!("{} {}{dots}", right_aligned(label.unwrap_or(""), margin), if label.is_some() { '┤' } else { '│' });
        text += &format!("{}\n", line.trim_end());
    }
    let [start, end] = ends.map(|key| draw::cell(key, columns / 2 - 1));
    let (gap, end) = (" ".repeat(margin), right_aligned(&end, columns - draw::width(&start)));
    text + &format!("{gap} └{}\n{gap}  {start}{end}\n", "─".repeat(columns))
}

/// Which of so many dots a number falls on, where the first is `from` and the last is `to`.
fn scaled(number: f64, from: f64, to: f64, dots: usize) -> usize {
    let share = if from == to { 0.5 } else { (number / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0) };
    (share * (dots - 1) as f64).round() as usize
}
