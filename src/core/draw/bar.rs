//! A number as a length.

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// A bar this many columns long, to the nearest eighth of one. Whatever is above zero can be seen.
pub fn bar(columns: f64) -> String {
    let least = usize::from(columns > 0.0);
    let eighths = ((columns * 8.0).round() as usize).max(least);
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}
