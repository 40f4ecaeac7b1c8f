//! Numbers as bars.

use rdd_core::data::Value;
use rdd_core::draw::{self, WIDTH, bar, padded, right_aligned, widest};

/// A line for each label and number. The bars of negative numbers go left from a shared zero.
pub fn bars(bars: &[(Value, Value)], screen_width: Option<usize>) -> String {
    let width = screen_width.unwrap_or(WIDTH);
    let labels: Vec<String> = bars.iter().map(|(label, _)| draw::cell(label, (width * 2 / 5).max(8))).collect();
    let figures: Vec<String> = bars.iter().map(|(_, number)| figure(number)).collect();

    let (label_width, figure_width) = (widest(&labels), widest(&figures));
    let room = width.saturating_sub(label_width + figure_width + 4).clamp(4, 40) as f64;

    // A gap, NaN and the infinities get no bar.
    let numbers: Vec<f64> = bars.iter().map(|(_, number)| super::line::number(number).unwrap_or(0.0)).collect();
    let (low, high) =
        numbers.iter().fold((0.0, 0.0), |(low, high): (f64, f64), &number| (low.min(number), high.max(number)));
    let columns = |number: f64| number.abs() / (high / room - low / room);
    let zero = columns(low).round() as usize;
    let line = |((label, figure), &number): ((&String, &String), &f64)| {
        let bar = match number < 0.0 {
            true => right_aligned(&bar(columns(number).round()), zero),
            false => " ".repeat(zero) + &bar(columns(number)),
        };
        let line = format!("{}  {} {bar}", padded(label, label_width), right_aligned(figure, figure_width));
        format!("{}\n", line.trim_end())
    };
    labels.iter().zip(&figures).zip(&numbers).map(line).collect()
}

/// A Double is rounded, to more digits than a bar can show.
pub fn figure(number: &Value) -> String {
    match number {
        Value::Double(exact) => Value::Double(draw::rounded(*exact)).to_string(),
        Value::Option(content) => content.as_deref().map_or(String::new(), figure),
        other => other.to_string(),
    }
}

/// A histogram's buckets. Their width is 1, 2 or 5 times a power of ten, and their edges are multiples of it.
pub struct Bins {
    leading_digit: i128,
    power: i32,
    /// The multiples that are the lowest and the highest edge.
    first: i128,
    last: i128,
    are_whole: bool,
}

impl Bins {
    pub fn between(min: f64, max: f64, wanted: f64, are_whole: bool) -> Bins {
        // Buckets much finer than the numbers' own digits would have equal edges.
        let finest = if are_whole { 1.0 } else { 1e-300_f64 }.max(min.abs().max(max.abs()) * 1e-12);
        let ideal = if min == max { 1.0 } else { (max / wanted - min / wanted).min(1e307) }.max(finest);
        let power = ideal.log10().floor() as i32;
        let (leading_digit, power) = match ideal / 10f64.powi(power) {
            ..1.5 => (1, power),
            ..3.5 => (2, power),
            ..7.5 => (5, power),
            _ => (1, power + 1),
        };
        let mut bins = Bins { leading_digit, power, first: 0, last: 0, are_whole };
        (bins.first, bins.last) = (bins.multiple_below(min), bins.multiple_below(max) + 1);
        bins
    }

    /// Read from its digits, so that an edge of 0.3 is the number that data written as 0.3 is.
    fn edge(&self, multiple: i128) -> f64 {
        format!("{}e{}", multiple * self.leading_digit, self.power).parse().expect("it is written as a number")
    }

    fn multiple_below(&self, number: f64) -> i128 {
        let near = (number / self.edge(1)).round() as i128;
        if self.edge(near) > number { near - 1 } else { near }
    }

    pub fn edges(&self) -> Vec<f64> {
        (self.first..=self.last).map(|multiple| self.edge(multiple)).collect()
    }

    /// Each bucket as the language writes a range: `to` includes its end, and `until` does not.
    pub fn labels(&self) -> Vec<String> {
        let whole = |multiple: i128| multiple * self.leading_digit * 10i128.pow(self.power as u32);
        let text = |multiple| {
            if self.are_whole { whole(multiple).to_string() } else { Value::Double(self.edge(multiple)).to_string() }
        };

        let end = |next| match self.are_whole {
            true if whole(1) == 1 => String::new(),
            true => format!(" to {}", whole(next) - 1),
            false => format!(" until {}", text(next)),
        };
        let labels: Vec<String> = (self.first..self.last).map(|multiple| text(multiple) + &end(multiple + 1)).collect();
        let width = widest(&labels);
        labels.iter().map(|label| right_aligned(label, width)).collect()
    }
}
