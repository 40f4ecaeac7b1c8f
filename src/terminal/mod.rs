//! This process's own terminal, pipes and signals. There is one of each, however many sessions there are.

pub mod editor;
pub mod piped;
pub mod progress;
pub mod signals;

use std::io::{self, BufWriter, IsTerminal};
use std::sync::Arc;

use rdd_builtins::Stream;
use rdd_core::draw::{Look, WIDTH};
use rdd_core::platform::native::os;
use rdd_engine::Console;

/// Standard output and standard error, in colour if they are terminals.
pub fn console() -> Arc<Console> {
    const BUFFER_BYTES: usize = 64 << 10;
    let look = |stream| match stream {
        Stream::Out => look_of(io::stdout()),
        Stream::Err => look_of(io::stderr()),
    };
    Arc::new(Console::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()), io::stderr()).with_look(look))
}

pub fn look_of(stream: impl os::Stream + IsTerminal) -> Look {
    if !stream.is_terminal() {
        return Look::default();
    }
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) || is_dumb();
    let size = terminal_size::terminal_size_of(stream).or_else(terminal_size::terminal_size);
    Look { is_coloured: !is_refused, width: Some(size.map_or(WIDTH, |(columns, _)| columns.0.into())) }
}

/// Whether the terminal can neither colour text nor erase it. Windows's can once it is asked to.
fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
        || anstyle_query::windows::enable_ansi_colors() == Some(false)
}
