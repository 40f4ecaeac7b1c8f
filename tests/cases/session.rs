//! Enters a script into a REPL session, one statement at a time.
//!
//! The session runs in this process, because the binary's REPL interleaves its echoes with what the program prints.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rdd::engine::Console;
use rdd::errors::{ErrorKind, Result, SourceId, guarded};
use rdd::interpret::{Options, Session};
use rdd::platform::native::with_threads;
use rdd::repl::inputs::{Inputs, is_blank, normalised};
use rdd::repl::{CONSOLE, open_session, report};
use rdd::syntax::ast::{Class, Def, Object, Statement};
use rdd::syntax::{parse, parse_scala, tokens};

use crate::common::Ran;

/// Runs `script` with `args`, and stops at the first input that fails.
pub fn enter_statements(script: &Path, args: [PathBuf; 2]) -> Ran {
    let mut options = Options { args: args.map(|path| path.display().to_string()).into(), ..Options::default() };
    options.settings.is_scala = crate::has_extension(script, "scala");
    let inputs = split_inputs(&normalised(&fs::read_to_string(script).unwrap()));
    let output_file = tempfile::NamedTempFile::new().unwrap();
    let console = Arc::new(Console::new(File::create(&output_file).unwrap(), std::io::sink()));

    let run_session = || {
        let mut session = open_session(options, console.clone());
        let enter = |(index, input): (usize, &String)| enter_input(&mut session, input, index + 1 == inputs.len());
        match inputs.iter().enumerate().try_for_each(enter) {
            Ok(()) => (0, String::new()),
            Err(error) if let ErrorKind::Exit(status) = error.kind => (status, String::new()),
            Err(error) => (1, report::render(&error, &session.driver.sources, Default::default())),
        }
    };
    let (status, err) = with_threads(1, run_session).unwrap();
    console.flush().unwrap();
    Ran { status: Some(status), out: String::from_utf8_lossy(&fs::read(&output_file).unwrap()).into_owned(), err }
}

/// A script prints the value of each pipeline and of its last statement, where the REPL would echo it. An input that
/// may have such a value is run as a script in the same session, so that the value has the script's format.
fn enter_input(session: &mut Session, input: &str, is_last: bool) -> Result<()> {
    let has_expression = parse_statements(input).iter().any(|statement| matches!(statement, Statement::Expr(_)));
    guarded(|| match has_expression {
        true if is_last => session.run_script(CONSOLE, input),
        true if list_tokens(input).any(|token| token == "|") => session.run_script(CONSOLE, &format!("{input}\n()")),
        _ => session.submit(CONSOLE, input).map(drop),
    })
}

/// Splits `text` as the REPL splits piped text, then joins the inputs that a user would have to paste together.
fn split_inputs(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    for input in Inputs::new(text.lines()) {
        match statements.last_mut() {
            // Blank lines are kept, since one ends a postfix call.
            Some(previous) if is_blank(&input) || spans_inputs(previous, &input) => *previous += &format!("\n{input}"),
            _ => statements.push(input),
        }
    }

    // As in Scala's REPL, a statement is pasted together with everything up to a later `def`, class or object that it
    // names. That covers forward references, overloads and companions.
    let declared_names: Vec<Vec<String>> = statements.iter().map(|input| list_declared_names(input)).collect();
    let (mut inputs, mut start, mut end) = (Vec::new(), 0, 0);
    for (index, statement) in statements.iter().enumerate() {
        let words: Vec<&str> = list_tokens(statement).collect();
        let is_referenced = |names: &Vec<String>| names.iter().any(|name| words.contains(&name.as_str()));
        end = end.max(index).max(declared_names.iter().rposition(is_referenced).unwrap_or(0));
        if index == end {
            inputs.push(statements[start..=end].join("\n"));
            start = end + 1;
        }
    }
    inputs
}

/// Whether a statement starts in `previous` and ends in `next`, as when a line starts with `|` or `{`.
fn spans_inputs(previous: &str, next: &str) -> bool {
    let [previous_count, next_count, joined_count] =
        [previous, next, &format!("{previous}\n{next}")].map(|text| parse_statements(text).len());
    joined_count > 0 && (previous_count == 0 || next_count == 0 || joined_count < previous_count + next_count)
}

fn list_declared_names(input: &str) -> Vec<String> {
    let get_name = |statement| match statement {
        Statement::Def(Def { name, .. })
        | Statement::Class(Class { name, .. })
        | Statement::Object(Object(Class { name, .. }))
        | Statement::Alias { name, .. } => Some(name.text.to_string()),
        _ => None,
    };
    parse_statements(input).into_iter().filter_map(get_name).collect()
}

/// Empty if `input` is valid in neither grammar.
fn parse_statements(input: &str) -> Vec<Statement> {
    parse(SourceId::default(), input).or_else(|_| parse_scala(SourceId::default(), input)).unwrap_or_default()
}

fn list_tokens(input: &str) -> impl Iterator<Item = &str> {
    tokens(input).into_iter().map(|(_, range)| &input[range])
}
