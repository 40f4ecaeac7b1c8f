//! Lining texts up below one another.

use super::width;

const GAP: usize = 2;

/// The line with spaces after it, to fill this many columns.
pub fn padded(line: &str, columns: usize) -> String {
    line.to_owned() + &" ".repeat(columns.saturating_sub(width(line)))
}

/// The line with spaces before it, to fill this many columns.
pub fn right_aligned(line: &str, columns: usize) -> String {
    " ".repeat(columns.saturating_sub(width(line))) + line
}

pub fn widest(lines: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    lines.into_iter().map(|line| width(line.as_ref())).max().unwrap_or(0)
}

/// Rows of cells, each column as wide as its widest.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| widest(rows.iter().map(|row| &row[column])));
    let mut text = String::new();
    for row in rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| padded(cell, width + GAP)).collect();
        text += line.trim_end();
        text.push('\n');
    }
    text
}
