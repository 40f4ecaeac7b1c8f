//! Third-party libraries that course programs import, and what to write instead.
//!
//! An unused import is harmless, so these are looked for only after a check has failed. The search is over tokens,
//! because a library's operators, such as json4s's `\`, may be what stopped the parser.

use std::ops::Range;

use rdd_core::errors::{Cause, Error, SourceId, Span};
use rdd_core::language::Message;
use rdd_core::message;
use rdd_core::syntax::{TokenKind, tokens};

struct Library {
    package: &'static str,
    name: &'static str,
    rewrite: Message,
}

const JSON: Message = message!(
    "read JSON with `jsonFile(path)` or `text.parseJson`, select a field with `json(\"name\")`, and write it with `value.toJson`"
);
const ARGUMENTS: Message = message!("read the options from `args`, as in `args(args.indexOf(\"--input\") + 1)`");
const CSV: Message = message!("read the file with `csvFile(path)`");
const VECTORS: Message = message!("store a vector as an `Array[Double]`, and a matrix as an `Array[Array[Double]]`");
const DATES: Message = message!("use `LocalDate`, `LocalDateTime` and `DateTimeFormatter` of `java.time`");
const TOKENIZER: Message = message!("define the tokenizer with `split`, as in `line.toLowerCase.split(\"[^a-z]+\")`");
const LOGGING: Message = message!("use `org.apache.log4j.Logger`");

const LIBRARIES: &[Library] = &[
    Library { package: "org.json4s", name: "json4s", rewrite: JSON },
    Library { package: "com.fasterxml.jackson", name: "Jackson", rewrite: JSON },
    Library { package: "com.google.gson", name: "Gson", rewrite: JSON },
    Library { package: "com.alibaba.fastjson", name: "fastjson", rewrite: JSON },
    Library { package: "play.api.libs.json", name: "Play JSON", rewrite: JSON },
    Library { package: "org.rogach.scallop", name: "Scallop", rewrite: ARGUMENTS },
    Library { package: "scopt", name: "scopt", rewrite: ARGUMENTS },
    Library { package: "com.opencsv", name: "opencsv", rewrite: CSV },
    Library { package: "au.com.bytecode.opencsv", name: "opencsv", rewrite: CSV },
    Library { package: "breeze", name: "Breeze", rewrite: VECTORS },
    Library { package: "org.joda.time", name: "Joda-Time", rewrite: DATES },
    Library { package: "io.bespin", name: "Bespin", rewrite: TOKENIZER },
    Library { package: "org.slf4j", name: "SLF4J", rewrite: LOGGING },
];

/// An import from one of [`LIBRARIES`].
struct Import<'a> {
    library: &'static Library,
    /// From the `import` keyword to the end of the library's package.
    range: Range<usize>,
    /// The last name of the path, or the names in its braces. A wildcard is `_`.
    selectors: Vec<&'a str>,
}

/// Replaces `error` with the refusal of a library, if it is about a name or an operator that `text` imports from one.
pub fn attribute_error(error: Error, source: SourceId, text: &str) -> Error {
    let tokens: Vec<_> =
        tokens(text).into_iter().filter(|(kind, _)| !matches!(kind, TokenKind::Comment | TokenKind::String)).collect();
    let words: Vec<&str> = tokens.iter().map(|(_, range)| &text[range.clone()]).collect();
    let parse_at = |index: usize| {
        let (library, package_length, selectors) = parse_import(&words[index..])?;
        Some(Import { library, range: tokens[index].1.start..tokens[index + package_length].1.end, selectors })
    };
    let imports: Vec<Import> = (0..words.len()).filter_map(parse_at).collect();

    let unknown_name = if let Some(Cause::UnknownName(name)) = &error.cause { Some(name.as_str()) } else { None };
    let find_selector = |selector| imports.iter().find(|import| import.selectors.contains(&selector));
    let import = match (unknown_name, error.span.and_then(|span| text.get(span.start as usize..span.end as usize))) {
        (Some(name), _) => find_selector(name).or_else(|| find_selector("_")),
        (None, Some("\\" | "~")) => imports.iter().find(|import| import.library.name == "json4s"),
        _ => None,
    };
    let Some(Import { library, range, .. }) = import else { return error };

    let refusal = Error::new(message!("the library {name} is unsupported", name = library.name))
        .help(library.rewrite.clone())
        .at(Span { source, start: range.start as u32, end: range.end as u32 });
    match unknown_name {
        Some(name) => refusal.note(message!("`{name}` is not defined", name)),
        None => refusal,
    }
}

/// If `words` starts with an import from a library: the library, its package's length in tokens, and the selectors.
fn parse_import<'a>(words: &[&'a str]) -> Option<(&'static Library, usize, Vec<&'a str>)> {
    let rest = words.strip_prefix(&["import"])?;
    let dot_count = rest.iter().skip(1).step_by(2).take_while(|&&word| word == ".").count();
    let path = rest.get(..=2 * dot_count)?;
    let library = LIBRARIES.iter().find(|library| {
        library.package.split('.').eq(path.iter().step_by(2).copied().take(library.package.split('.').count()))
    })?;
    let selectors = match path[path.len() - 1] {
        "{" => {
            let in_braces = rest[path.len()..].iter().copied().take_while(|&word| word != "}");
            in_braces.filter(|word| !matches!(*word, "," | "=>" | "\n")).collect()
        }
        last => vec![last],
    };
    Some((library, 2 * library.package.split('.').count() - 1, selectors))
}
