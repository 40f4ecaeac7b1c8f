//! Turns pest's pairs into the syntax tree. Each method takes a pair of the rule that it is named after.

mod calls;
mod classes;
mod comprehension;
mod expressions;
mod literals;
mod operators;
mod patterns;
mod statements;
mod types;

use std::iter::{Filter, Peekable};

use ecow::{EcoString, eco_format};
use pest::iterators::Pairs;

use super::ast::{Arg, Call, Expr, ExprKind, Literal, Name, Param, ParamRole, Spelling};
use crate::errors::{Error, Result, SourceId, Span};
use crate::message;
use rdd_grammar::{Pair, Rule};

/// Every later pass recurses over the tree, and may rely on this bound.
const MAX_TREE_DEPTH: usize = 5000;

pub struct Builder {
    source: SourceId,
    depth: usize,
    names_made: usize,
    /// A parameter for each `_` that no expression has yet made a function of.
    placeholders: Vec<Param>,
    /// Whether this is inside the value of a `val a, b = ...`.
    in_shared_value: bool,
}

impl Builder {
    pub fn new(source: SourceId) -> Builder {
        Builder { source, depth: 0, names_made: 0, placeholders: Vec::new(), in_shared_value: false }
    }

    /// Without the blanks that pest skips in search of an optional part.
    fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        let end = start + pair.as_str().trim_end_matches([' ', '\n']).len();
        Span { source: self.source, start: start as u32, end: end as u32 }
    }

    fn name(&self, pair: &Pair) -> Name {
        let text = match pair.as_str() {
            "→" => "->".into(),
            super::layout::PLAIN_BAR => "|".into(),
            text if let Some(quoted) = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) => {
                quoted.replace("``", "`").into()
            }
            text => text.into(),
        };
        Name { text, span: self.span(pair) }
    }

    fn names(&self, pair: Pair) -> Vec<Name> {
        Parts::of(pair).filter(|part| part.as_rule() == Rule::name).map(|part| self.name(&part)).collect()
    }

    fn fresh_name(&mut self, span: Span) -> Name {
        self.names_made += 1;
        Name { text: eco_format!("x${}", self.names_made), span }
    }

    /// Builds something that lies so many levels further down the tree. A chain counts all its links before any is built.
    fn deeper<T>(&mut self, levels: usize, span: Span, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth + levels > MAX_TREE_DEPTH {
            return Err(too_deep().at(Span { end: span.start, ..span }));
        }
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }
}

pub fn too_deep() -> Error {
    Error::new(message!(
        "this expression is chained or nested more than {max_tree_depth} deep",
        max_tree_depth = MAX_TREE_DEPTH
    ))
    .help(message!("split it into steps with `val`, or use a loop"))
}

/// A pair's children, without keywords, punctuation and whatever else the tree drops.
struct Parts<'a>(Peekable<Filter<Pairs<'a, Rule>, PartTest>>);

type PartTest = fn(&Pair) -> bool;

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a>) -> Parts<'a> {
        fn is_kept(part: &Pair) -> bool {
            use Rule::{EOI, annotation, arrow, bar, colon, equals, keyword, mixed_in, package, qualifier};
            !matches!(
                part.as_rule(),
                keyword | equals | arrow | colon | bar | annotation | qualifier | package | mixed_in | EOI
            )
        }
        Parts(pair.into_inner().filter(is_kept as PartTest).peekable())
    }

    /// The next part, which the grammar guarantees.
    fn required(&mut self) -> Pair<'a> {
        self.next().expect("the grammar requires this part")
    }

    fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|part| part.as_rule() == rule)
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.next()
    }
}

/// How many children a pair has, which bounds the length of its chain.
fn width(pair: &Pair) -> usize {
    pair.clone().into_inner().len()
}

fn literal(value: Literal, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(value), span }
}

fn call(receiver: Option<Expr>, name: Name, arg_lists: Vec<Vec<Arg>>, spelling: Spelling, span: Span) -> Expr {
    let call = Call { receiver, name, type_args: Vec::new(), arg_lists, spelling, is_new: false };
    Expr { kind: ExprKind::Call(Box::new(call)), span }
}

pub fn variable(name: Name) -> Expr {
    member(None, name)
}

fn member(receiver: Option<Expr>, name: Name) -> Expr {
    let span = receiver.as_ref().map_or(name.span, |receiver| receiver.span.to(name.span));
    call(receiver, name, Vec::new(), Spelling::Plain, span)
}

/// `a.b.c`, from at least one name.
fn members(names: Vec<Name>) -> Expr {
    names.into_iter().fold(None, |receiver, name| Some(member(receiver, name))).expect("a path has a name")
}

/// One name with dots inside, from at least one name.
fn dotted(names: &[Name]) -> Name {
    let texts: Vec<&str> = names.iter().map(|name| name.text.as_str()).collect();
    Name { text: EcoString::from(texts.join(".")), span: names[0].span.to(names[names.len() - 1].span) }
}

fn is_capitalised(name: &Name) -> bool {
    name.text.starts_with(char::is_uppercase)
}

fn sole_argument(value: Expr) -> Vec<Arg> {
    vec![Arg { name: None, value }]
}

fn lambda(params: Vec<Param>, body: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Lambda(params, Box::new(body)), span }
}

fn untyped(name: Name) -> Param {
    Param { name, ty: None, default: None, role: ParamRole::Plain }
}
