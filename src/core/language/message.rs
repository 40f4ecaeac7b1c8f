//! A message: a template and its arguments, kept apart until it is drawn in some language.

use std::borrow::Cow;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::Language;

/// It is not `Display`, so that whoever wants its text must say in which language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// English. If there are arguments, `{name}` stands for one, and a doubled brace for itself.
    pub template: Cow<'static, str>,
    pub arguments: Vec<(Cow<'static, str>, Argument)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    /// The same in every language: a name, a number, a type, or the user's own text.
    Text(String),
    Message(Message),
    /// It chooses the template's plural form.
    Count(u64),
}

/// What can be an argument.
pub trait Part {
    fn to_argument(&self) -> Argument;
}

impl<T: Display + ?Sized> Part for T {
    fn to_argument(&self) -> Argument {
        Argument::Text(self.to_string())
    }
}

impl Part for Message {
    fn to_argument(&self) -> Argument {
        Argument::Message(self.clone())
    }
}

/// `message!("`{name}` takes {count} arguments", name, count = params.len())`.
///
/// The compiler checks that the template and the names agree, and a test that every catalog has the template.
#[macro_export]
macro_rules! message {
    ($template:literal $(,)?) => {
        $crate::language::Message::fixed($template)
    };
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        // Through `concat!`, the template cannot reach a variable that is not listed.
        let _ = || format!(concat!($template) $(, $name = "")*);
        $crate::language::Message::fixed($template)$(.with(stringify!($name), &$crate::message!(@value $name $($value)?)))*
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// A [`message!`] as text, for one that is drawn at once.
#[macro_export]
macro_rules! say {
    ($($message:tt)*) => { $crate::message!($($message)*).said() };
}

/// `counted!(2, "task")` is "2 tasks". The noun's English plural must end in a plain `s`.
#[macro_export]
macro_rules! counted {
    ($count:expr, $noun:literal) => {
        $crate::language::Message::counting(concat!("{count} ", $noun), $count as u64)
    };
}

impl Message {
    pub const fn fixed(template: &'static str) -> Message {
        Message { template: Cow::Borrowed(template), arguments: Vec::new() }
    }

    /// For text that gets into the catalogs by another way than [`message!`], such as an operator's description.
    pub fn keyed(english: impl Into<String>) -> Message {
        Message { template: english.into().into(), arguments: Vec::new() }
    }

    /// Words that are not rdd's own, such as a script's.
    pub fn verbatim(text: impl Display) -> Message {
        message!("{text}", text)
    }

    pub fn counting(singular: &'static str, count: u64) -> Message {
        Message { template: singular.into(), arguments: vec![("count".into(), Argument::Count(count))] }
    }

    /// Gives it an argument, in the place of any of that name.
    pub fn with(mut self, name: &'static str, value: &(impl Part + ?Sized)) -> Message {
        self.arguments.retain(|(own, _)| own != name);
        self.arguments.push((name.into(), value.to_argument()));
        self
    }

    /// "a or b or c".
    pub fn one_of(choices: impl IntoIterator<Item = impl Display>) -> Message {
        let choices = choices.into_iter().map(Message::verbatim);
        choices.reduce(|one, other| message!("{one} or {other}", one, other)).unwrap_or_default()
    }

    /// "a, b, c", of remarks that each stand alone.
    pub fn list(remarks: impl IntoIterator<Item = Message>) -> Message {
        remarks.into_iter().reduce(|one, other| message!("{one}, {other}", one, other)).unwrap_or_default()
    }

    /// For the user to read.
    pub fn said(&self) -> String {
        self.text_in(Language::spoken())
    }

    /// For a script to see, which must not depend on who runs it.
    pub fn english(&self) -> String {
        self.text_in(Language::ENGLISH)
    }

    pub fn text_in(&self, language: Language) -> String {
        match &self.arguments[..] {
            [] => language.translated(&self.template).into(),
            [(_, Argument::Count(count))] => {
                self.filled(language.for_count(*count, &self.template, &format!("{}s", self.template)), language)
            }
            _ => self.filled(language.translated(&self.template), language),
        }
    }

    fn filled(&self, template: &str, language: Language) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['{', '}']) {
            let (plain, marked) = rest.split_at(at);
            text += plain;

            let argument = |name| self.arguments.iter().find(|(own, _)| own == name).map(|(_, argument)| argument);
            let named = marked[1..].split_once('}').and_then(|(name, after)| Some((argument(name)?, after)));
            match named {
                Some((Argument::Text(own), _)) => text += own,
                Some((Argument::Message(inner), _)) => text += &inner.text_in(language),
                Some((Argument::Count(count), _)) => text += &grouped(*count),
                None => text += &marked[..1],
            }
            rest = named.map_or_else(|| marked.get(2..).unwrap_or_default(), |(_, after)| after);
        }
        text + rest
    }
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_argument_is_never_read_as_a_template() {
        let name = "{count}";
        let said = message!("`{name}` has {count} in `{{ }}`: {cause}", name, count = 2, cause = message!("a `{`"));
        assert_eq!(said.english(), "`{count}` has 2 in `{ }`: a `{`");
    }
}
