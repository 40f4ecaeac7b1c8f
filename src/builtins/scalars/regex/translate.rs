//! Rewrites a Java regex for Rust's engines, spelling out everything on which the two disagree.

use regex_syntax::hir::ClassUnicode;

use super::classes::{self, named_class, range};
use rdd_core::language::Message;
use rdd_core::message;

/// The engine that will run the result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// regex-automata, which takes linear time.
    Automata,
    /// fancy-regex, which adds look-around, backreferences and atomic groups.
    Fancy,
}

#[derive(Default)]
pub struct Translation {
    pub syntax: String,
    /// The name of each group from 1 up, or "".
    pub names: Vec<String>,
    pub needs_fancy: bool,
    /// Java's `$` also matches before a final line break, and its `(?m)^` never at the very end. Only
    /// [`Dialect::Fancy`] is exact for such a text.
    pub minds_last_line: bool,
    /// Whether it has Java's `\b`. Only [`Dialect::Fancy`] is exact for a text that [`classes::has_disputed_letter`].
    pub has_boundary: bool,
}

/// What is wrong with the pattern.
type Outcome<T = ()> = Result<T, Message>;

const MAX_DEPTH: usize = 50;
const BEFORE_LAST_BREAK: &str = r"(?=(?:\r\n|(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}])?\z)";

pub fn translate(java: &str, dialect: Dialect) -> Outcome<Translation> {
    let mut translator = Translator { rest: java, dialect, flags: String::new(), out: Translation::default() };
    translator.sequence(0)?;
    if translator.rest.is_empty() { Ok(translator.out) } else { Err(message!("a `)` has no `(`")) }
}

struct Translator<'a> {
    rest: &'a str,
    dialect: Dialect,
    /// The letters of the flags that are on, as in `(?is)`.
    flags: String,
    out: Translation,
}

enum Atom {
    One(char),
    Class(ClassUnicode),
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, closer: &str) -> Outcome<&'a str> {
        let inside;
        (inside, self.rest) =
            self.rest.split_once(closer).ok_or_else(|| message!("a `{closer}` is missing", closer))?;
        Ok(inside)
    }

    fn on(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn emit(&mut self, syntax: &str) {
        self.out.syntax.push_str(syntax);
    }

    fn emit_fancy(&mut self, syntax: &str) {
        self.out.needs_fancy = true;
        self.emit(syntax);
    }

    fn emit_either(&mut self, automata: &str, fancy: &str) {
        self.emit(if self.dialect == Dialect::Automata { automata } else { fancy });
    }

    fn skip_comments(&mut self) {
        while self.on('x') && self.rest.starts_with(|c: char| c.is_ascii_whitespace() || c == '#') {
            if self.next() == Some('#') {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            }
        }
    }

    /// Everything up to a `)` or the end.
    fn sequence(&mut self, depth: usize) -> Outcome {
        if depth > MAX_DEPTH {
            return Err(message!("brackets nest more than {limit} deep", limit = MAX_DEPTH));
        }
        loop {
            self.skip_comments();
            if self.rest.starts_with(')') {
                return Ok(());
            }
            match self.next() {
                None => return Ok(()),
                Some('|') => {
                    self.emit("|");
                    continue;
                }
                Some(symbol @ ('*' | '+' | '?' | '{')) => {
                    return Err(message!("`{symbol}` has nothing to repeat", symbol));
                }
                Some('(') => self.group(depth)?,
                Some('[') => self.bracket(depth).map(|class| self.emit_class(&class))?,
                Some('\\') => self.escape()?,
                Some('.') => self.dot(),
                Some(anchor @ ('^' | '$')) => self.anchor(anchor, self.on('m')),
                Some(letter) => self.literal(letter),
            }
            self.quantifier()?;
        }
    }

    fn quantifier(&mut self) -> Outcome {
        self.skip_comments();
        if self.eat("{") {
            let counts = self.until("}")?;
            if !counts.starts_with(|c: char| c.is_ascii_digit())
                || counts.contains(|c: char| !c.is_ascii_digit() && c != ',')
            {
                return Err(message!("`{{{counts}}}` is not a number of repetitions", counts));
            }
            self.emit(&format!("{{{counts}}}"));
        } else if let Some(symbol) = ["*", "+", "?"].into_iter().find(|symbol| self.eat(symbol)) {
            self.emit(symbol);
        } else {
            return Ok(());
        }
        if self.eat("?") {
            self.emit("?");
        } else if self.eat("+") {
            self.emit_fancy("+");
        }
        Ok(())
    }

    fn group(&mut self, depth: usize) -> Outcome {
        let outer_flags = self.flags.clone();
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.eat(kind)) {
            self.emit_fancy(&format!("({kind}"));
        } else if self.rest.starts_with("?<") || !self.eat("?") {
            let name = if self.eat("?<") { self.until(">")? } else { "" };
            self.out.names.push(name.into());
            self.emit("(");
        } else if self.set_flags()? == ':' {
            self.emit("(?:");
        } else {
            return if self.rest.starts_with(['*', '+', '?', '{']) {
                Err(message!("flags cannot repeat"))
            } else {
                Ok(())
            };
        }
        self.sequence(depth + 1)?;
        self.flags = outer_flags;
        self.emit(")");
        if self.eat(")") { Ok(()) } else { Err(message!("a `(` is never closed")) }
    }

    /// Reads flags such as `i-s`, and gives the `:` or `)` after them.
    fn set_flags(&mut self) -> Outcome<char> {
        let mut adding = true;
        loop {
            match self.next() {
                Some(end @ (':' | ')')) => return Ok(end),
                Some('-') => adding = false,
                Some(flag) if "idmsuxU".contains(flag) => {
                    self.flags.retain(|known| known != flag);
                    self.flags.extend(adding.then_some(flag));
                }
                _ => return Err(message!("`(?` starts no kind of group that Java has")),
            }
        }
    }

    fn dot(&mut self) {
        match (self.on('s'), self.on('d')) {
            (true, _) => self.emit("(?s:.)"),
            (_, true) => self.emit(r"[^\n]"),
            _ => self.emit(r"[^\n\r\x{85}\x{2028}\x{2029}]"),
        }
    }

    fn anchor(&mut self, anchor: char, each_line: bool) {
        self.out.minds_last_line |= (anchor == '$') != each_line;
        match (anchor, each_line) {
            ('^', false) => self.emit(r"\A"),
            ('^', true) => self.emit_either("(?mR:^)", r"(?:(?:\A|(?<=\n)|(?<=\r)(?!\n))(?!\z))"),
            (_, false) => self.emit_either(r"\z", BEFORE_LAST_BREAK),
            (_, true) => self.emit_either("(?mR:$)", r"(?=\r|(?<!\r)\n|\z)"),
        }
    }

    /// As in Java 17, a word is letters and digits of any script, `_`, and the accents on those letters and digits.
    fn boundary(&mut self, wanted: bool) {
        const AFTER_WORD: &str = r"(?:(?<=[\pL\p{Nd}_])|(?<=[\pL\p{Nd}]\p{Mn}+))";
        const BEFORE_WORD: &str = r"(?:(?=[\pL\p{Nd}_])|(?=\p{Mn})(?<=[\pL\p{Nd}]\p{Mn}*))";
        let symbol = if wanted { r"\b" } else { r"\B" };
        if self.on('U') {
            return self.emit(symbol);
        }
        self.out.has_boundary = true;
        let (after_word, after_other) = if wanted { ('!', '=') } else { ('=', '!') };
        let fancy =
            format!("(?:{AFTER_WORD}(?{after_word}{BEFORE_WORD})|(?!{AFTER_WORD})(?{after_other}{BEFORE_WORD}))");
        self.emit_either(symbol, &fancy);
    }

    fn escape(&mut self) -> Outcome {
        match self.next().ok_or(message!("it ends in a `\\`"))? {
            'A' => self.emit(r"\A"),
            'z' => self.emit(r"\z"),
            'Z' => self.anchor('$', false),
            'R' => self.emit(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"),
            letter @ ('b' | 'B') => self.boundary(letter == 'b'),
            'Q' => self.quotation().chars().for_each(|letter| self.literal(letter)),
            digit @ '1'..='9' => self.backreference(digit as usize - '0' as usize),
            'k' if self.eat("<") => {
                let name = self.until(">")?;
                let index = self.out.names.iter().position(|known| known == name);
                self.emit_backreference(1 + index.ok_or_else(|| message!("no group is named `{name}`", name))?);
            }
            letter => match self.escaped(letter)? {
                Atom::One(letter) => self.literal(letter),
                Atom::Class(class) => self.emit_class(&class),
            },
        }
        Ok(())
    }

    fn quotation(&mut self) -> &'a str {
        self.until(r"\E").unwrap_or_else(|_| std::mem::take(&mut self.rest))
    }

    /// Further digits belong to the number for as long as there is such a group.
    fn backreference(&mut self, mut group: usize) {
        while let Some(digit) = self.rest.chars().next().and_then(|c| c.to_digit(10))
            && group * 10 + digit as usize <= self.out.names.len()
        {
            group = group * 10 + digit as usize;
            self.next();
        }
        self.emit_backreference(group);
    }

    fn emit_backreference(&mut self, group: usize) {
        self.emit_fancy(&format!(r"(?{}:\{group})", if self.on('i') { "i" } else { "" }));
    }

    /// An escape that means the same inside and outside of square brackets.
    fn escaped(&mut self, letter: char) -> Outcome<Atom> {
        let code = match letter {
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'a' => Some(7),
            'e' => Some(27),
            'c' => self.next().map(|letter| u32::from(letter) ^ 64),
            '0' => self.number(8, if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 }),
            'x' if self.eat("{") => u32::from_str_radix(self.until("}")?, 16).ok(),
            'x' => self.number(16, 2),
            'u' => self.utf16(),
            'p' | 'P' => return self.property(letter == 'P').map(Atom::Class),
            _ if !letter.is_ascii_alphanumeric() => Some(letter.into()),
            _ if let Some(class) = classes::shorthand(letter, self.on('U')) => return Ok(Atom::Class(class)),
            _ => None,
        };
        code.and_then(char::from_u32)
            .map(Atom::One)
            .ok_or_else(|| message!("`\\{letter}` is not a valid escape here", letter))
    }

    fn number(&mut self, base: u32, most: usize) -> Option<u32> {
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.chars().take(most).take_while(|c| c.is_digit(base)).count());
        u32::from_str_radix(digits, base).ok()
    }

    fn utf16(&mut self) -> Option<u32> {
        let first = self.number(16, 4)? as u16;
        let second = if (0xd800..0xdc00).contains(&first) && self.eat(r"\u") { self.number(16, 4)? } else { 0 };
        char::decode_utf16([first, second as u16]).next()?.ok().map(u32::from)
    }

    fn property(&mut self, negated: bool) -> Outcome<ClassUnicode> {
        let name: String = if self.eat("{") { self.until("}")?.into() } else { self.next().into_iter().collect() };
        let known = if self.on('i') { classes::of_either_case(&name, self.on('U')) } else { &name };
        let mut class =
            classes::property(known, self.on('U')).ok_or_else(|| message!("no class is named `{name}`", name))?;
        if negated {
            class.negate();
        }
        Ok(class)
    }

    fn fold_case(&self, class: &mut ClassUnicode) {
        match (self.on('i'), self.on('u') || self.on('U')) {
            (true, true) => class.case_fold_simple(),
            (true, false) => classes::fold_ascii(class),
            (false, _) => {}
        }
    }

    fn literal(&mut self, letter: char) {
        let mut class = range(letter, letter);
        self.fold_case(&mut class);
        match class.literal() {
            Some(_) => self.emit(&format!(r"\x{{{:x}}}", u32::from(letter))),
            None => self.emit_class(&class),
        }
    }

    fn emit_class(&mut self, class: &ClassUnicode) {
        let spell = |first: char, last: char| format!(r"\x{{{:x}}}-\x{{{:x}}}", u32::from(first), u32::from(last));
        let ranges: String = class.iter().map(|range| spell(range.start(), range.end())).collect();
        self.emit(&if ranges.is_empty() { r"[^\s\S]".into() } else { format!("[{ranges}]") });
    }

    /// What follows a `[`: unions, which `&&` intersects.
    fn bracket(&mut self, depth: usize) -> Outcome<ClassUnicode> {
        if depth > MAX_DEPTH {
            return Err(message!("brackets nest more than {limit} deep", limit = MAX_DEPTH));
        }
        let negated = self.eat("^");
        let (mut class, mut union) = (named_class("(?s:.)"), self.member(depth)?);
        loop {
            self.skip_comments();
            let closed = self.eat("]");
            if closed || self.eat("&&") {
                class.intersect(&std::mem::replace(&mut union, ClassUnicode::empty()));
            } else {
                union.union(&self.member(depth)?);
            }
            if closed {
                break;
            }
        }
        if negated {
            class.negate();
        }
        Ok(class)
    }

    fn member(&mut self, depth: usize) -> Outcome<ClassUnicode> {
        if self.eat("[") {
            return self.bracket(depth + 1);
        }
        let mut letters = if self.eat(r"\Q") {
            ClassUnicode::new(self.quotation().chars().map(|c| range(c, c).ranges()[0]))
        } else {
            match self.bracketed_atom()? {
                Atom::Class(class) => return Ok(class),
                Atom::One(first) => self.range_from(first)?,
            }
        };
        self.fold_case(&mut letters);
        Ok(letters)
    }

    fn range_from(&mut self, first: char) -> Outcome<ClassUnicode> {
        if self.rest.starts_with("-]") || self.rest.starts_with("-[") || !self.eat("-") {
            return Ok(range(first, first));
        }
        match self.bracketed_atom()? {
            Atom::One(last) if first <= last => Ok(range(first, last)),
            _ => Err(message!("the range that starts with `{first}-` has no valid end", first)),
        }
    }

    fn bracketed_atom(&mut self) -> Outcome<Atom> {
        let escaped = self.eat("\\");
        let letter = self.next().ok_or(message!("a `[` is never closed"))?;
        if escaped { self.escaped(letter) } else { Ok(Atom::One(letter)) }
    }
}
