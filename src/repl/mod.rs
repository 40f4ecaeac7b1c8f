//! The REPL, and what it shares with the command line: error reports and help. It needs no terminal.
//!
//! [`Repl::answer`] takes one input and prints the reply. A terminal, a pipe, `--echo` and the transcript tests all go
//! through it.

pub mod commands;
pub mod complete;
mod echo;
pub mod help;
pub mod highlight;
pub mod inputs;
pub mod learn;
mod pager;
pub mod report;
pub mod script;
pub mod topics;

use std::sync::Arc;

use echo::EagerJobs;

use script::Entered;

use crate::interpret::operators::Family;
use crate::interpret::{Evaluated, Options, Session};
use crate::teach;
use rdd_builtins::Stream;
use rdd_check::DefinitionKind;
use rdd_core::data::Kind;
use rdd_core::draw::{Look, harmless, style};
use rdd_core::errors::{Error, ErrorKind, Result, guarded};
use rdd_core::platform::FileSystem;
use rdd_core::{message, say};
use rdd_engine::Console;

pub const PROMPT: &str = "rdd> ";
/// Before an input's later lines, in a transcript.
pub const CONTINUATION: &str = "...> ";
/// The name of what is typed, as in Spark's shell.
pub const CONSOLE: &str = "<console>";

/// The operators that the layers above the interpreter declare.
pub static MORE_OPERATORS: &[Family] = crate::teach::FAMILIES;

/// A session as every way of running rdd has it.
pub fn open_session(options: Options, console: Arc<Console>) -> Session {
    let Options { hints, stats, .. } = options;
    let mut session = Session::new(options, console, MORE_OPERATORS);
    if stats {
        teach::stats::attach(&mut session, true);
    }
    if hints {
        teach::hints::attach(&mut session);
    }
    session
}

/// How an input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Done,
    Failed,
    Interrupted,
    /// The session is over, with this status.
    Quit(u8),
}

/// What a leading `|` or `.` continues.
#[derive(Clone)]
enum Last {
    /// The value with this name, so that nothing runs twice. If it has a keyword, the name may be bound again.
    Value { name: String, keyword: Option<&'static str> },
    /// A `def`, or a start that is wrong on its own. It is read again with what follows.
    Text(String),
}

pub struct Repl {
    pub session: Session,
    options: Options,
    /// Whether replies may say how long something took. A handout's do not, so that it is always the same.
    pub tells_times: bool,
    eager_jobs: Arc<EagerJobs>,
    entered: Vec<Entered>,
    last: Option<Last>,
    results: usize,
    times_inputs: bool,
}

impl Repl {
    pub fn new(options: Options, console: Arc<Console>) -> Repl {
        let (mut session, eager_jobs) = (open_session(options.clone(), console), Arc::new(EagerJobs::default()));
        session.driver.engine.listeners.push(eager_jobs.clone());
        teach::stats::attach(&mut session, false);
        Repl {
            session,
            options,
            tells_times: false,
            eager_jobs,
            entered: Vec::new(),
            last: None,
            results: 0,
            times_inputs: false,
        }
    }

    /// Runs one input, which may be a whole pasted program, and prints its echoes or its error.
    pub fn answer(&mut self, input: &str) -> Reply {
        let _entered = self.session.context.enter();
        self.session.context.token.clear_failure();
        let result =
            inputs::pieces(&inputs::without_prompts(input)).iter().try_for_each(|piece| guarded(|| self.obey(piece)));
        self.session.context.token.clear_failure();
        // The prompt would be drawn over an open line.
        let written = self.console().end_line().and_then(|()| self.console().flush());
        result.and(written).map_or_else(|error| self.report(&error), |()| Reply::Done)
    }

    /// Prints an input as a transcript shows it, then answers it. Comments and blank lines get no prompt.
    pub fn transcribe(&mut self, input: &str) -> Reply {
        let prompts = [PROMPT].into_iter().chain(std::iter::repeat(CONTINUATION));
        let typed = match inputs::is_blank(input) {
            true if input.starts_with("#!") => String::new(),
            true => format!("{input}\n"),
            false => prompts.zip(input.lines()).map(|(prompt, line)| format!("{prompt}{line}\n")).collect(),
        };
        match self.say(&harmless(&typed)) {
            Ok(()) => self.answer(input),
            Err(error) => self.report(&error),
        }
    }

    /// Gives each input to `answer`, even after one fails, and returns the status of the whole, unless it was
    /// interrupted.
    pub fn answer_all(
        &mut self,
        inputs: impl Iterator<Item = String>,
        mut answer: impl FnMut(&mut Repl, &str) -> Reply,
    ) -> Option<u8> {
        // An input that is still to come may save something.
        self.console().outlive_reader(true);
        let mut status = 0;
        for input in inputs {
            match answer(self, &input) {
                Reply::Done => {}
                Reply::Failed => status = 1,
                Reply::Interrupted => return None,
                Reply::Quit(0) => break,
                Reply::Quit(own) => return Some(own),
            }
        }
        Some(status)
    }

    /// Prints a result.
    pub fn say(&self, text: &str) -> Result<()> {
        self.console().print(Stream::Out, text)
    }

    /// Prints a line that is no result.
    pub fn remark(&self, line: &str) -> Result<()> {
        self.console().print(Stream::Err, &format!("{}\n", self.error_look().paint(style::FAINT, &harmless(line))))
    }

    /// How results are drawn.
    pub fn look(&self) -> Look {
        self.console().look(Stream::Out)
    }

    fn error_look(&self) -> Look {
        self.console().look(Stream::Err)
    }

    fn files(&self) -> &dyn FileSystem {
        &*self.options.platform.local
    }

    fn console(&self) -> &Arc<Console> {
        &self.session.driver.engine.console
    }

    fn obey(&mut self, input: &str) -> Result<()> {
        match input.trim() {
            _ if commands::is_command(input) => commands::run(self, input),
            _ if inputs::is_blank(input) => Ok(()),
            words if self.lacks_colon(words) => commands::run(self, &format!(":{words}")),
            _ if self.times_inputs => commands::timed(self, input),
            _ => self.evaluate(input),
        }
    }

    /// Whether an input is what a newcomer types for `:help` or `:quit`.
    fn lacks_colon(&self, input: &str) -> bool {
        let word = commands::split(input).0;
        matches!(word, "help" | "quit" | "exit")
            && !self.session.checker.definitions().iter().any(|own| own.name == word)
    }

    /// Runs code as if it had been typed at the prompt.
    pub fn evaluate(&mut self, input: &str) -> Result<()> {
        let (mut code, replaces) = self.continued(input)?;
        // An indented line is most likely pasted, and so part of the definition above it.
        if let Some(Last::Value { name, keyword: Some(keyword) }) =
            self.last.as_ref().filter(|_| inputs::continues(input))
            && (input.starts_with(char::is_whitespace) || self.session.gives_rdd(&code))
        {
            code = format!("{keyword} {name} = {code}");
        }
        let result = self.run_code(CONSOLE, &code).map_err(|error| match input.trim().lines().count() {
            lines @ 2.. if !inputs::is_complete(input) => {
                error.note(message!("so all {lines} lines were taken as one input, and none of them has run", lines))
            }
            _ => error,
        });
        match &result {
            Ok(()) if replaces => drop(self.entered.remove(self.entered.len() - 2)),
            Err(_) if !inputs::continues(input) => self.last = Some(Last::Text(code)),
            _ => {}
        }
        result
    }

    /// The input, with whatever it continues put before it; and whether that makes it a new version of the last input.
    pub fn continued(&self, input: &str) -> Result<(String, bool)> {
        if !inputs::continues(input) {
            return Ok((input.into(), false));
        }
        let (rest, nothing) = (input.trim_start(), message!("there is no value to continue"));
        let gap = if rest.starts_with('|') { " " } else { "" };
        match self
            .last
            .as_ref()
            .ok_or_else(|| Error::new(nothing).help(message!("start with one, as in `parallelize(1 to 9) | sum`")))?
        {
            Last::Value { name, .. } => Ok((format!("{name}{gap}{rest}"), false)),
            Last::Text(text) => {
                Ok((format!("{text}\n  {rest}"), self.entered.last().is_some_and(|last| last.is(text))))
            }
        }
    }

    fn run_code(&mut self, name: &str, code: &str) -> Result<()> {
        let (look, error_look, eager_jobs) = (self.look(), self.error_look(), self.eager_jobs.clone());
        let (mut results, mut has_defined) = (self.results, false);
        eager_jobs.forget();
        let echo = |session: &mut Session, statement: &mut Evaluated| {
            if has_result(statement) {
                let (ty, value) = (statement.ty.clone(), statement.value.clone());
                statement.defines.push(session.define(&format!("res{results}"), ty, value, statement.span));
                results += 1;
            }
            let console = &session.driver.engine.console;
            for note in eager_jobs.news(statement.ty.kind == Kind::Rdd || statement.defines.iter().any(is_rdd)) {
                console.print(Stream::Err, &(error_look.paint(style::FAINT, &note) + "\n"))?;
            }
            for definition in &statement.defines {
                has_defined = true;
                console.end_line()?;
                console.print(Stream::Out, &echo::definition(session, definition, look))?;
            }
            Ok(())
        };
        let statements = self.session.submit_watched(name, code, echo);
        let statements = statements.map_err(|error| {
            if has_defined { error.note(message!("nothing that this input defined is kept")) } else { error }
        })?;
        self.results = results;
        self.entered.push(Entered::new(code, &statements));
        self.last = statements.last().and_then(|statement| last_of(statement, code)).or(self.last.take());
        Ok(())
    }

    fn reset(&mut self) {
        *self = Repl { tells_times: self.tells_times, ..Repl::new(self.options.clone(), self.console().clone()) };
    }

    fn report(&self, error: &Error) -> Reply {
        let driver = &self.session.driver;

        let (told, reply) = match error.kind {
            ErrorKind::Exit(status) => return Reply::Quit(status as u8),
            ErrorKind::ClosedPipe => return Reply::Quit(0),
            // A terminal has just shown `^C`.
            ErrorKind::Interrupted => (self.remark(&format!("\n{}", say!("interrupted"))), Reply::Interrupted),
            _ => (
                self.console().print(Stream::Err, &report::render(error, &driver.sources, self.error_look())),
                Reply::Failed,
            ),
        };
        if told.is_ok() { reply } else { Reply::Quit(1) }
    }
}

fn is_rdd(definition: &rdd_check::Definition) -> bool {
    definition.kind.variable_type().is_some_and(|ty| ty.kind == Kind::Rdd)
}

/// Whether a statement is an expression whose value is worth a name.
fn has_result(statement: &Evaluated) -> bool {
    !matches!(statement.ty.kind, Kind::Unit | Kind::Unknown(_))
}

/// None after a statement with no value, such as `show`: the pipeline before it can still be continued.
fn last_of(statement: &Evaluated, code: &str) -> Option<Last> {
    match statement.defines.as_slice() {
        [] => None,
        [only] if let DefinitionKind::Variable { mutable, .. } = only.kind => {
            let keyword = (!has_result(statement)).then_some(if mutable { "var" } else { "val" });
            Some(Last::Value { name: only.name.to_string(), keyword })
        }
        _ => Some(Last::Text(code.into())),
    }
}

/// A path with `~/` spelled out, as a shell would.
fn with_home(path: &str) -> String {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => format!("{}/{rest}", home.display()),
        _ => path.into(),
    }
}
