//! Colour. It is only ever a second signal: the plain text says the same.

use anstyle::AnsiColor::{BrightBlue, Cyan, Green, Magenta, Red, Yellow};
pub use anstyle::Style;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
/// A remark in a drawing. A projector would lose faint text.
pub const ASIDE: Style = Style::new().italic();
pub const RULE: Style = Magenta.on_default().bold();
pub const ALARM: Style = Red.on_default().bold();

pub const TYPE: Style = Cyan.on_default();
pub const OPERATOR: Style = Cyan.on_default();
pub const KEYWORD: Style = Magenta.on_default();
pub const NUMBER: Style = Yellow.on_default();
pub const STRING: Style = Green.on_default();
pub const STRAY: Style = Red.on_default();

/// Records with one key share a colour.
pub fn of_key(number: usize) -> Style {
    const COLOURS: [anstyle::AnsiColor; 5] = [Cyan, Yellow, Green, Magenta, BrightBlue];
    COLOURS[number % COLOURS.len()].on_default()
}

/// What a stream can show. The default is a file or a pipe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub is_coloured: bool,
    /// Only a terminal has one.
    pub width: Option<usize>,
}

impl Look {
    pub fn is_terminal(self) -> bool {
        self.width.is_some()
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.is_coloured { format!("{style}{text}{style:#}") } else { text.into() }
    }

    /// At a terminal, a long line broken between words, with its later parts indented.
    pub fn hang(self, line: &str) -> String {
        match self.width {
            Some(width) => super::fill(line, width, "", "  "),
            None => line.into(),
        }
    }

    /// Prose in lines that fit, each starting with `indent`.
    pub fn prose(self, text: &str, indent: &str) -> String {
        /// Longer lines are hard to read.
        const WIDEST: usize = 100;
        super::fill(text, self.width.unwrap_or(super::WIDTH).min(WIDEST), indent, indent)
    }
}
