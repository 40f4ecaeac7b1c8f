//! Holds back what would scroll off a small screen.

use std::collections::VecDeque;

/// A terminal of 24 lines, less one for what to do next and one for the prompt.
const LINES: usize = 22;

/// Pieces of text that wait to be shown. Each stays whole, unless it is longer than a page.
#[derive(Default)]
pub struct Pager(VecDeque<String>);

impl Pager {
    pub fn add(&mut self, piece: &str) {
        let lines: Vec<&str> = piece.split_inclusive('\n').collect();
        self.0.extend(lines.chunks(LINES).map(<[&str]>::concat));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next_page(&mut self) -> String {
        let mut page = String::new();
        while let Some(piece) = self.0.pop_front_if(|piece| page.lines().count() + piece.lines().count() <= LINES) {
            page += &piece;
        }
        page
    }
}
