//! The one check that a `def` with bare parameters can have before it is called: that its names exist.

use hashbrown::HashSet;

use super::Checker;
use super::annotations::is_exception;
use super::defs::Def;
use super::functions::is_lambda;
use super::library::canonical;
use super::scope::Space;
use rdd_core::errors::Result;
use rdd_core::syntax::ast::{self, Expr, ExprKind, Name, Param, Pattern, PatternKind, Spelling, Statement};

impl Checker {
    pub(super) fn check_names(&mut self, def: &Def) -> Result<()> {
        let mut names = Names::default();
        names.def(&def.syntax);
        self.in_scope(def.scope, |checker| {
            let mut used = names.used.iter().filter(|name| !names.defined.contains(name.text.as_str()));
            match used.find(|name| !names.has_import && !checker.may_exist(name)) {
                Some(name) => Err(checker.unknown_name(&name.text, false).at(name.span)),
                None => Ok(()),
            }
        })
    }

    fn may_exist(&self, name: &Name) -> bool {
        let text = canonical(&name.text);
        [Space::Value, Space::Object].into_iter().any(|space| self.scopes.find(space, &name.text, name.span).is_some())
            || self.is_member_of_something(text)
            || self.library.has_namespace(text)
            || super::names::is_special_name(text)
            || is_exception(text)
            || super::prelude::defines(text)
            || text == super::CURSOR
    }
}

/// Without regard to scope, so that no name is wrongly missed.
#[derive(Default)]
struct Names<'a> {
    used: Vec<&'a Name>,
    defined: HashSet<&'a str>,
    has_import: bool,
}

impl<'a> Names<'a> {
    fn def(&mut self, def: &'a ast::Def) {
        self.defined.insert(&def.name.text);
        def.param_lists.iter().for_each(|params| self.params(params));
        self.expr(&def.body);
    }

    fn params(&mut self, params: &'a [Param]) {
        self.defined.extend(params.iter().map(|param| param.name.text.as_str()));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Bind { pattern, value, .. } => {
                self.pattern(pattern);
                self.expr(value);
            }
            Statement::Def(def) => self.def(def),
            Statement::Class(ast::Class { name, .. }) | Statement::Object(ast::Object(ast::Class { name, .. })) => {
                self.defined.insert(&name.text);
            }
            Statement::Import { .. } | Statement::ImportFile(_) => self.has_import = true,
            Statement::Expr(expr) => self.expr(expr),
            Statement::Alias { .. } | Statement::Implicit(_) => {}
        }
    }

    fn pattern(&mut self, pattern: &'a Pattern) {
        match &pattern.kind {
            PatternKind::Bind(name, inner) => {
                self.defined.insert(&name.text);
                self.pattern(inner);
            }
            PatternKind::Typed(inner, _) => self.pattern(inner),
            PatternKind::Tuple(parts) | PatternKind::Extract(_, parts) => {
                parts.iter().for_each(|part| self.pattern(part))
            }
            _ => {}
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn call(&mut self, call: &'a ast::Call) {
        match &call.receiver {
            Some(receiver) => self.expr(receiver),
            None => self.used.push(&call.name),
        }
        // An argument may be point-free, and read the fields of a class or a table that is yet to come.
        let is_operator = call.spelling == Spelling::Infix && !call.name.text.starts_with(char::is_alphabetic);
        let args = call.arg_lists.iter().flatten().map(|arg| &arg.value);
        self.all(args.filter(|arg| is_operator || call.name.text == "println" || is_lambda(arg)));
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Call(call) => return self.call(call),
            ExprKind::Apply(function, _) => return self.expr(function),
            ExprKind::Block(statements) => return statements.iter().for_each(|statement| self.statement(statement)),
            ExprKind::Lambda(params, _) => self.params(params),
            ExprKind::Cases(cases) | ExprKind::Match(_, cases) | ExprKind::Try { catches: cases, .. } => {
                cases.iter().for_each(|case| self.pattern(&case.pattern));
            }
            _ => {}
        }
        self.all(expr.children());
    }
}
