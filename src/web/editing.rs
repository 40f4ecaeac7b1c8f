//! What the editor shows beside the text. JavaScript counts places in UTF-16 units, and so do these.

use serde_json::{Value, json};

use crate::interpret::Session;
use crate::repl::highlight::Colour;
use crate::repl::{Repl, complete};
use crate::teach::hints;
use rdd_core::errors::Error;
use rdd_core::language::Message;
use rdd_core::syntax::tokens;

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Each is `[from, to, colour]`.
pub fn colours(session: &Session, text: &str) -> Value {
    let (mut coloured, mut done, mut at) = (Vec::new(), 0, 0);
    for (kind, range) in tokens(text) {
        let from = at + units(&text[done..range.start]);
        (done, at) = (range.end, from + units(&text[range.clone()]));
        coloured.extend(Colour::of(kind, &text[range], session.library).map(|colour| json!([from, at, colour])));
    }
    coloured.into()
}

/// What `rdd check` finds.
pub fn diagnostics(session: &mut Session, name: &str, text: &str) -> Value {
    let (mistakes, hints) = hints::with_mistakes(session, name, text);
    let describe = |error: &Error, severity: &str| {
        let span = error.span.filter(|span| session.driver.sources.get(span.source).name == name).unwrap_or_default();
        let [from, to] = [span.start, span.end].map(|byte| units(text.get(..byte as usize).unwrap_or(text)));
        let lines = [&error.message].into_iter().chain(&error.notes).chain(&error.help).map(Message::said);
        json!({ "from": from, "to": to, "severity": severity, "message": Vec::from_iter(lines).join("\n") })
    };
    let hints = hints.iter().map(|hint| describe(hint, "warning"));
    mistakes.iter().map(|error| describe(error, "error")).chain(hints).collect()
}

pub fn completions(repl: &mut Repl, before: &str) -> Value {
    let (start, names) = complete::candidates(repl, before);
    json!({ "from": units(&before[..start]), "names": names })
}
