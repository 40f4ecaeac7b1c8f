//! Inputs from a pipe or a file on standard input.

use std::io::{self, BufRead, BufReader, Stdin};
use std::time::Duration;

use super::signals;
use crate::repl::inputs::{Inputs, Lines, normalised};
use crate::repl::{Repl, Reply};
use rdd_core::platform::native::os;

/// Answers each input as soon as it is whole, so that another program can hold a conversation.
pub fn run(repl: &mut Repl, answer: impl FnMut(&mut Repl, &str) -> Reply) -> u8 {
    let inputs = Inputs::new(Arriving(BufReader::with_capacity(64 << 10, io::stdin())));
    repl.answer_all(inputs, answer).unwrap_or_else(signals::status)
}

struct Arriving(BufReader<Stdin>);

impl Arriving {
    fn has_more(&self) -> bool {
        !self.0.buffer().is_empty() || os::is_ready(self.0.get_ref(), Duration::ZERO).unwrap_or(false)
    }
}

impl Lines for Arriving {
    fn line(&mut self, may_wait: bool) -> Option<String> {
        if !may_wait && !self.has_more() {
            return None;
        }
        let mut bytes = Vec::new();
        signals::waiting(|| self.0.read_until(b'\n', &mut bytes)).ok().filter(|&read| read > 0)?;
        Some(normalised(&String::from_utf8_lossy(&bytes)).trim_end_matches('\n').into())
    }
}
