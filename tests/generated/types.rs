//! The types that programs are made of, and the short codes that templates write them in.
//!
//! `I D B S R` are Int, Double, Boolean, String and the record. `Lx`, `Ox` and `Pxy` are a List, an Option and a pair.
//! Any other letter is a variable. `K` stands only for a type that Spark can sort, and group without surprises.

use std::collections::HashMap;
use std::fmt;
use std::str::Chars;

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub code: char,
    pub parts: Vec<Type>,
}

pub type Bindings = HashMap<char, Type>;

impl Type {
    pub fn new(code: char, parts: impl IntoIterator<Item = Type>) -> Type {
        Type { code, parts: parts.into_iter().collect() }
    }

    pub fn parse(text: &str) -> Type {
        fn read(codes: &mut Chars) -> Type {
            let code = codes.next().expect("a type is complete");
            let parts = if code == 'P' { 2 } else { usize::from("LO".contains(code)) };
            Type::new(code, (0..parts).map(|_| read(codes)))
        }
        read(&mut text.chars())
    }

    pub fn is_variable(&self) -> bool {
        !"IDBSRLOP".contains(self.code)
    }

    fn is_key(&self) -> bool {
        "IBSPO".contains(self.code) && self.parts.iter().all(Type::is_key)
    }

    /// Whether `other` is an instance of this pattern.
    pub fn matches(&self, other: &Type, bindings: &mut Bindings) -> bool {
        if self.is_variable() {
            return (self.code != 'K' || other.is_key()) && bindings.entry(self.code).or_insert(other.clone()) == other;
        }
        self.code == other.code && self.parts.iter().zip(&other.parts).all(|(own, other)| own.matches(other, bindings))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.code, self.parts.as_slice()) {
            ('L', [item]) => write!(f, "List[{item}]"),
            ('O', [content]) => write!(f, "Option[{content}]"),
            ('P', [first, second]) => write!(f, "({first}, {second})"),
            ('I', _) => f.write_str("Int"),
            ('D', _) => f.write_str("Double"),
            ('B', _) => f.write_str("Boolean"),
            ('S', _) => f.write_str("String"),
            _ => f.write_str("Rec"),
        }
    }
}
