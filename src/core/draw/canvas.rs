//! A drawing that is laid out first, and coloured only once it is known where it goes.

use super::style::{PLAIN, RULE, Style};
use super::{Look, WIDTH, cut, width, wrap};

/// One line, in pieces of one style each.
#[derive(Clone, Default)]
pub struct Line(Vec<(Style, String)>);

impl Line {
    pub fn of(style: Style, text: impl Into<String>) -> Line {
        Line(vec![(style, text.into())])
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| width(text)).sum()
    }

    /// Adds more, starting at this column or else where the line ends.
    pub fn put(&mut self, column: usize, more: Line) {
        self.0.push((PLAIN, " ".repeat(column.saturating_sub(self.width()))));
        self.0.extend(more.0);
    }
}

#[derive(Default)]
pub struct Canvas(Vec<Line>);

impl Canvas {
    pub fn add(&mut self, line: Line) {
        self.0.push(line);
    }

    /// A sentence, wrapped.
    pub fn say(&mut self, indent: usize, style: Style, text: &str) {
        for text in wrap(text, WIDTH - indent) {
            self.add(Line::of(style, format!("{:indent$}{text}", "")));
        }
    }

    /// A line across the drawing, with words in it.
    pub fn rule(&mut self, stroke: char, text: &str) {
        let text = format!("{stroke} {} ", cut(text, WIDTH - 4));
        self.add(Line::of(RULE, format!("{text}{}", stroke.to_string().repeat(WIDTH - width(&text)))));
    }

    pub fn text(&self, look: Look) -> String {
        let mut text = String::new();
        for line in &self.0 {
            let painted: String = line.0.iter().map(|(style, text)| look.paint(*style, text)).collect();
            text += painted.trim_end();
            text.push('\n');
        }
        text
    }
}
