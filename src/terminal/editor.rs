//! The REPL at a terminal: line editing and history.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::{look_of, signals};
use crate::repl::{PROMPT, Repl, Reply, complete, highlight, inputs};
use rdd_core::draw::style::{FAINT, STRONG};
use rdd_core::errors::{Error, Result, guarded};
use rdd_core::language::foreign;
use rdd_core::platform::native::os;
use rdd_core::{draw, message, say};

pub fn greeting() -> String {
    say!("rdd {version}. Tab completes, :help lists the operators, Ctrl-D leaves.", version = env!("CARGO_PKG_VERSION"))
}

/// Reads inputs and gives each to `answer`, until the user leaves. Returns the status.
pub fn run(repl: Repl, mut answer: impl FnMut(&mut Repl, &str) -> Reply) -> Result<u8> {
    let library = repl.session.library;
    // Signatures are parsed when first needed, and the first Tab needs them all.
    drop(std::thread::Builder::new().spawn(|| library.entries().iter().for_each(|entry| _ = entry.parsed())));
    let (repl, history) = (RefCell::new(repl), history_file());
    let mut editor = editor(&repl).map_err(unreadable)?;
    // Without a history file the session goes on, with a history of its own.
    history.iter().for_each(|path| drop(editor.load_history(path)));
    while !signals::is_ending() {
        let input = match signals::waiting(|| editor.readline(PROMPT)) {
            Ok(input) => input,
            Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => continue,
            Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                repl.borrow().remark(&say!("that input was not UTF-8, and was dropped"))?;
                continue;
            }
            Err(ReadlineError::Eof) => return Ok(0),
            Err(cause) => return Err(unreadable(cause)),
        };
        if editor.add_history_entry(input.trim_end()).is_ok_and(|is_new| is_new) {
            history.iter().for_each(|path| drop(editor.append_history(path)));
        }
        repl.borrow().session.context.token.clear();
        if let Reply::Quit(status) = answer(&mut repl.borrow_mut(), &inputs::normalised(&input)) {
            return Ok(status);
        }
    }
    Ok(signals::status())
}

fn editor(repl: &RefCell<Repl>) -> rustyline::Result<Editor<Assistant<'_>, FileHistory>> {
    let is_coloured = look_of(io::stdin()).is_coloured;
    let config = Config::builder()
        .max_history_size(10_000)?
        .history_ignore_space(true)
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .completion_prompt_limit(200)
        .color_mode(if is_coloured { ColorMode::Enabled } else { ColorMode::Disabled })
        .behavior(if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm });
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Assistant(repl)));
    Ok(editor)
}

fn unreadable(cause: ReadlineError) -> Error {
    Error::new(message!("cannot read from the terminal: {cause}", cause = foreign(&cause)))
}

/// In a folder that only the user can open: inputs may hold private data.
fn history_file() -> Option<PathBuf> {
    let chosen = std::env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" })
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    let folder = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("rdd");
    os::create_private_folder(&folder).ok()?;
    Some(folder.join("history"))
}

struct Assistant<'a>(&'a RefCell<Repl>);

impl Helper for Assistant<'_> {}

impl Completer for Assistant<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..cursor];
        // A tab at the start of a later line is indentation.
        if before.rsplit_once('\n').is_some_and(|(_, last)| last.trim().is_empty()) {
            return Ok((cursor, vec!["  ".into()]));
        }
        Ok(guarded(|| Ok(complete::candidates(&mut self.0.borrow_mut(), before))).unwrap_or((cursor, Vec::new())))
    }
}

/// Shown after the cursor as a comment, and never inserted.
struct Aside(String);

impl Hint for Aside {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant<'_> {
    type Hint = Aside;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Aside> {
        // The whole input is checked at each key, which a long pasted program is not worth.
        const LONGEST: usize = 2000;
        const LEAST_ROOM: usize = 20;
        if cursor < line.len() || line.len() > LONGEST {
            return None;
        }
        let hint = match line.ends_with('\n') && !inputs::is_complete(line) {
            true if let Some((bracket, line)) = inputs::open_bracket(line) => {
                say!("the `{bracket}` of line {line} is open: go on, or cancel with Ctrl-C", bracket, line)
            }
            true => say!("go on, or cancel with Ctrl-C"),
            false => guarded(|| Ok(complete::signature(&mut self.0.borrow_mut(), line))).ok()??,
        };
        let width = look_of(io::stdin()).width?;
        let used = draw::width(format!("{PROMPT}{line}").rsplit('\n').next()?) % width;
        let room = Some(width - used - 1).filter(|&room| room >= LEAST_ROOM)?;
        Some(Aside(draw::cut(&format!("   // {hint}"), room)))
    }
}

impl Highlighter for Assistant<'_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlight::highlighted(line, self.0.borrow().session.library).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{STRONG}{prompt}{STRONG:#}").into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{FAINT}{hint}{FAINT:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant<'_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_complete = inputs::ends_complete(context.input());
        Ok(if is_complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}
