//! Scripts as files: reading one, and writing a session as one.

use std::io::{self};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashSet;

use super::{Repl, inputs};
use crate::interpret::Evaluated;
use rdd_check::DefinitionKind;
use rdd_core::data::Kind;
use rdd_core::errors::{Error, Result};
use rdd_core::language::foreign;
use rdd_core::platform::FileSystem;
use rdd_core::syntax::tokens;
use rdd_core::{counted, message, say};
use rdd_engine::Console;

pub fn read(files: &dyn FileSystem, path: &Path) -> Result<String> {
    text_of(path, files.read_to_string(path))
}

/// A script from what reading it gave.
pub fn text_of(path: &Path, text: io::Result<String>) -> Result<String> {
    text.map(|text| inputs::normalised(&text)).map_err(|cause| {
        let error = Error::new(message!("cannot read {path}: {cause}", path = path.display(), cause = foreign(&cause)));
        if cause.kind() == io::ErrorKind::InvalidData {
            error.help(message!("a script is text, saved as UTF-8"))
        } else {
            error
        }
    })
}

/// An input that ran.
pub(super) struct Entered {
    text: String,
    results: Vec<Named>,
    /// The functions, classes and objects that it defined.
    declares: Vec<String>,
}

/// An expression to which the REPL gave a name, such as `res0`.
struct Named {
    name: String,
    range: Range<usize>,
    is_rdd: bool,
}

impl Entered {
    pub fn new(text: &str, statements: &[Evaluated]) -> Entered {
        let named = |statement: &Evaluated| {
            let name = statement.defines.first().filter(|_| super::has_result(statement))?.name.to_string();
            let range = statement.span.start as usize..statement.span.end as usize;
            Some(Named { name, range, is_rdd: statement.ty.kind == Kind::Rdd })
        };
        let mut results: Vec<Named> = statements.iter().filter_map(named).collect();
        results.sort_by_key(|result| result.range.start);
        let defined = statements.iter().flat_map(|statement| &statement.defines);
        let declared = defined.filter(|definition| !matches!(definition.kind, DefinitionKind::Variable { .. }));
        Entered {
            text: text.into(),
            results,
            declares: declared.map(|definition| definition.name.to_string()).collect(),
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// The input as a script must have it, to print the values that the REPL showed and to run no other RDD.
    fn as_script(&self, used: &HashSet<&str>) -> String {
        let mut text = self.text.clone();
        for Named { name, range, is_rdd } in self.results.iter().rev() {
            let code = &self.text[range.clone()];
            let statement = match (is_rdd, used.contains(name.as_str())) {
                (true, _) => format!("val {name} = {code}"),
                (false, true) => format!("val {name} = {code}\nprintln({name})"),
                (false, false) => format!("println({code})"),
            };
            text.replace_range(range.clone(), &statement);
        }
        let is_kept = |line: &&str| !line.starts_with("#!");
        text.trim().lines().filter(is_kept).map(|line| format!("{line}\n")).collect()
    }
}

/// If `nests`, a new version of a `def` opens a block, because one scope cannot hold two with different parameters.
fn script_of(session: &[Entered], nests: bool) -> String {
    let words = session.iter().flat_map(|input| tokens(&input.text).into_iter().map(|(_, range)| &input.text[range]));
    let (used, mut declared) = (words.collect(), HashSet::new());
    let (mut script, mut depth) = (String::new(), 0);
    for input in session {
        if nests && input.declares.iter().any(|name| declared.contains(name)) {
            script += "\n{\n";
            depth += 1;
        }
        declared.extend(&input.declares);
        script += &input.as_script(&used);
    }
    script + &"}\n".repeat(depth)
}

pub(super) fn save(repl: &mut Repl, path: &str, replaces: bool) -> Result<()> {
    if repl.entered.is_empty() {
        return Err(Error::new(message!("there is nothing to save: no input has run yet")));
    }
    let flat = script_of(&repl.entered, false);
    let is_valid = super::open_session(repl.options.clone(), Arc::new(Console::silent())).check(path, &flat).is_ok();
    let script = if is_valid { flat } else { script_of(&repl.entered, true) };
    rdd_io::commit_file(repl.files(), Path::new(path), script.as_bytes(), replaces).map_err(|cause| {
        match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::new(message!("{path} already exists", path))
                .help(message!("choose another name, or replace it with `:save! {path}`", path)),
            _ => Error::new(message!("cannot write {path}: {cause}", path, cause = foreign(&cause))),
        }
    })?;
    repl.remark(&say!(
        "saved {inputs}; run them with `rdd {path}`",
        inputs = counted!(repl.entered.len(), "input"),
        path
    ))
}
