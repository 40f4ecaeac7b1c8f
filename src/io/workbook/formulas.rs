//! Recognizes the formulas that aggregate other rows of their own column.

use std::collections::HashSet;

/// A zero-based row and column.
pub type Position = (u32, u32);

const AGGREGATE_FUNCTIONS: [&str; 7] = ["SUM", "SUBTOTAL", "AGGREGATE", "AVERAGE", "MIN", "MAX", "MEDIAN"];

/// Whether `formula`, in the cell at `position`, is like `SUM(B2:B9)` in column B, or adds `known_aggregates`.
pub fn is_aggregate(formula: &str, position: Position, known_aggregates: &HashSet<Position>) -> bool {
    let formula = formula.trim_start_matches(['=', '+']).trim_start_matches("_xlfn.");
    let Some((function, arguments)) = formula.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        let is_known = |term| parse_reference(term).is_some_and(|reference| known_aggregates.contains(&reference));
        return formula.contains('+') && formula.split('+').all(is_known);
    };
    if !AGGREGATE_FUNCTIONS.iter().any(|name| name.eq_ignore_ascii_case(function)) {
        return false;
    }

    // These two take the code of a function first. The totals row of an Excel table refers to its column by name.
    let takes_code = ["SUBTOTAL", "AGGREGATE"].iter().any(|name| name.eq_ignore_ascii_case(function));
    if takes_code && arguments.ends_with(']') && !arguments.contains(['@', '#', ':']) {
        return true;
    }
    let ranges = arguments.split(',').skip_while(|argument| takes_code && argument.trim().parse::<u8>().is_ok());
    let references: Option<Vec<Position>> = ranges.flat_map(|range| range.split(':')).map(parse_reference).collect();
    references.is_some_and(|references| {
        references.len() > 1 && references.iter().all(|&(row, column)| column == position.1 && row != position.0)
    })
}

/// `B2` or `$B$2`.
pub fn parse_reference(text: &str) -> Option<Position> {
    let text = text.trim().replace('$', "").to_ascii_uppercase();
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_uppercase).count());
    (1..=3).contains(&letters.len()).then_some(())?;
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}

pub fn format_reference((row, column): Position) -> String {
    format!("{}{}", rust_xlsxwriter::column_number_to_name(column.min(16_383) as u16), u64::from(row) + 1)
}
