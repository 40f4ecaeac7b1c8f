//! Rewrites `for` as calls of `foreach`, or with `yield` of `withFilter`, `map` and `flatMap`.
//!
//! As in Scala, a definition maps the whole collection to tuples before the body runs. That is observable through side
//! effects, exceptions, the iteration order of a Set or Map, and an RDD's lineage. Only arithmetic on the indices of a
//! range is free of all four, and is inlined into the body instead.

use ecow::EcoString;

use super::expressions::sequence;
use super::patterns::{bound, wildcard};
use super::{Builder, Parts, call, lambda, literal, sole_argument, untyped, variable, width};
use crate::errors::{Result, Span};
use crate::syntax::ast::{Case, Expr, ExprKind, Literal, Name, Pattern, PatternKind, Spelling, Statement};
use rdd_grammar::{Pair, Rule};

/// `pattern <- rows`, with the guards and definitions that come before the next one.
struct Generator {
    pattern: Pattern,
    rows: Expr,
    steps: Vec<Step>,
    /// Whether its definitions may be evaluated in the body, with no `map` of their own.
    inlines_definitions: bool,
}

enum Step {
    Guard(Expr),
    Define(Pattern, Expr),
}

impl Builder {
    pub(super) fn for_expr(&mut self, pair: Pair) -> Result<Expr> {
        let span = self.span(&pair);
        // Each clause becomes a call and a function.
        self.deeper(2 * width(&pair), span, |this| {
            let mut parts = Parts::of(pair);
            let (mut generators, mut number_names) = (Vec::new(), Vec::new());
            while let Some(generator) = parts.optional(Rule::generator) {
                let (pattern, rows) = this.clause(generator)?;
                let steps = this.steps(&mut parts)?;
                let inlines_definitions = is_index_arithmetic(&pattern, &rows, &steps, &mut number_names);
                if !inlines_definitions {
                    // Its patterns may shadow any of the names.
                    number_names.clear();
                }
                generators.push(Generator { pattern, rows, steps, inlines_definitions });
            }
            let yields = parts.optional(Rule::yields).is_some();
            let mut body = this.expr(parts.required())?;
            for (index, generator) in generators.into_iter().rev().enumerate() {
                body = if yields { this.yielding(generator, body, index == 0) } else { this.looping(generator, body) };
            }
            Ok(Expr { span, ..body })
        })
    }

    fn clause(&mut self, pair: Pair) -> Result<(Pattern, Expr)> {
        let mut parts = Parts::of(pair);
        Ok((self.defining_pattern(parts.required())?, self.expr(parts.required())?))
    }

    fn steps(&mut self, parts: &mut Parts) -> Result<Vec<Step>> {
        let steps = std::iter::from_fn(|| parts.optional(Rule::guard).or_else(|| parts.optional(Rule::local)));
        let step = |pair: Pair| match pair.as_rule() {
            Rule::guard => self.guard(pair).map(Step::Guard),
            _ => self.clause(pair).map(|(pattern, value)| Step::Define(pattern, value)),
        };
        steps.map(step).collect()
    }

    fn yielding(&mut self, generator: Generator, body: Expr, is_last: bool) -> Expr {
        let Generator { pattern, rows, mut steps, inlines_definitions } = generator;
        let chained_count = steps.iter().rposition(|step| matches!(step, Step::Guard(_))).map_or(0, |index| index + 1);
        let inlined = if inlines_definitions { steps.split_off(chained_count) } else { Vec::new() };
        let (pattern, rows) = self.chain_steps(pattern, rows, steps);
        method(rows, if is_last { "map" } else { "flatMap" }, function(pattern, inline_steps(inlined, body), None))
    }

    /// The guards after the last definition stay inside the loop, so that they see its assignments.
    fn looping(&mut self, generator: Generator, body: Expr) -> Expr {
        let Generator { pattern, rows, mut steps, inlines_definitions } = generator;
        let last_definition = steps.iter().rposition(|step| matches!(step, Step::Define(..)));
        if let Some(index) = last_definition.filter(|_| !inlines_definitions) {
            let guards = steps.split_off(index + 1);
            let (pattern, rows) = self.chain_steps(pattern, rows, steps);
            return method(rows, "foreach", function(pattern, inline_steps(guards, body), None));
        }

        let unit = literal(Literal::Unit, body.span);
        let skip = can_fail(&pattern).then(|| unit.clone());
        // Both cases must have one type, whatever the body's.
        let body = if skip.is_some() { then(Statement::Expr(body), unit.span, unit) } else { body };
        method(rows, "foreach", function(pattern, inline_steps(steps, body), skip))
    }

    /// Applies `pattern` and `steps` to `rows` as calls. Returns the result, after the pattern that matches its elements.
    fn chain_steps(&mut self, mut pattern: Pattern, mut rows: Expr, steps: Vec<Step>) -> (Pattern, Expr) {
        if can_fail(&pattern) {
            let [yes, no] = [true, false].map(|answer| literal(Literal::Bool(answer), pattern.span));
            rows = method(rows, "filter", function(pattern.clone(), yes, Some(no)));
        }
        let mut definitions = Vec::new();
        for step in steps {
            match step {
                Step::Define(pattern, value) => definitions.push((pattern, value)),
                Step::Guard(test) => {
                    (pattern, rows) = self.carry(pattern, rows, std::mem::take(&mut definitions));
                    rows = method(rows, "withFilter", function(pattern.clone(), test, None));
                }
            }
        }
        self.carry(pattern, rows, definitions)
    }

    /// Maps each row to a tuple of itself and the defined values, and gives the pattern that takes that apart.
    fn carry(&mut self, row: Pattern, rows: Expr, definitions: Vec<(Pattern, Expr)>) -> (Pattern, Expr) {
        if definitions.is_empty() {
            return (row, rows);
        }
        let span = row.span;
        let (whole_row, row_name) = self.with_name(&row);
        let (mut patterns, mut items, mut statements) = (vec![row], vec![variable(row_name)], Vec::new());
        for (pattern, value) in definitions {
            let (whole, name) = self.with_name(&pattern);
            statements.push(val(whole, value));
            items.push(variable(name));
            patterns.push(pattern);
        }
        statements.push(Statement::Expr(Expr { kind: ExprKind::Tuple(items), span }));
        let rows = method(rows, "map", function(whole_row, sequence(statements, span), None));
        (Pattern { kind: PatternKind::Tuple(patterns), span }, rows)
    }

    /// The pattern, made to name the whole value too, and that name.
    fn with_name(&mut self, pattern: &Pattern) -> (Pattern, Name) {
        if let Some(name) = pattern.plain_name() {
            return (pattern.clone(), name.clone());
        }
        let name = self.fresh_name(pattern.span);
        (bound(name.clone(), pattern.clone()), name)
    }
}

/// Puts `steps` before `body`, each as a `val` or an `if`.
fn inline_steps(steps: Vec<Step>, body: Expr) -> Expr {
    steps.into_iter().rfold(body, |body, step| match step {
        Step::Define(pattern, value) => define(pattern, value, body),
        Step::Guard(test) => {
            Expr { span: test.span.to(body.span), kind: ExprKind::If(Box::new(test), Box::new(body), None) }
        }
    })
}

/// Whether `rows` is a range and every step is pure arithmetic. Adds the names that they bind to `number_names`.
fn is_index_arithmetic(pattern: &Pattern, rows: &Expr, steps: &[Step], number_names: &mut Vec<EcoString>) -> bool {
    let ExprKind::Call(range) = &rows.kind else { return false };
    let is_range = range.spelling == Spelling::Infix && matches!(range.name.text.as_str(), "to" | "until" | "by");
    let Some(index) = pattern.plain_name().filter(|_| is_range) else { return false };
    number_names.push(index.text.clone());
    steps.iter().all(|step| match step {
        Step::Guard(test) => is_pure_arithmetic(test, number_names),
        Step::Define(pattern, value) => {
            let name = pattern.plain_name().filter(|_| is_pure_arithmetic(value, number_names));
            number_names.extend(name.map(|name| name.text.clone()));
            name.is_some()
        }
    })
}

/// Whether `expr` reads only literals and `number_names`, and cannot throw.
fn is_pure_arithmetic(expr: &Expr, number_names: &[EcoString]) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return matches!(expr.kind, ExprKind::Literal(_)) };
    if call.spelling != Spelling::Infix {
        return expr.as_name().is_some() && number_names.contains(&call.name.text);
    }
    let cannot_throw = match call.name.text.as_str() {
        "+" | "-" | "*" | "<" | "<=" | ">" | ">=" | "==" | "!=" | "&&" | "||" => true,
        "/" | "%" => matches!(call.arg_lists[0][0].value.kind, ExprKind::Literal(Literal::Int(1..))),
        _ => false,
    };
    cannot_throw && expr.children().into_iter().all(|operand| is_pure_arithmetic(operand, number_names))
}

/// On a generator's whole variable a type only declares, but on a part it filters.
fn tests_type(part: &Pattern) -> bool {
    match &part.kind {
        PatternKind::Bind(_, inner) => tests_type(inner),
        kind => matches!(kind, PatternKind::Typed(..)),
    }
}

fn can_fail(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Wildcard => false,
        PatternKind::Bind(_, inner) | PatternKind::Typed(inner, _) => can_fail(inner),
        PatternKind::Tuple(items) => items.iter().any(|item| tests_type(item) || can_fail(item)),
        _ => true,
    }
}

fn function(pattern: Pattern, body: Expr, otherwise: Option<Expr>) -> Expr {
    let span = pattern.span.to(body.span);
    if let Some(name) = pattern.plain_name() {
        return lambda(vec![untyped(name.clone())], body, span);
    }
    let fallback = otherwise.map(|body| Case { pattern: wildcard(pattern.span), guard: None, body });
    let cases = [Case { pattern, guard: None, body }].into_iter().chain(fallback).collect();
    Expr { kind: ExprKind::Cases(cases), span }
}

fn method(rows: Expr, name: &str, function: Expr) -> Expr {
    let (name, span) = (Name { text: name.into(), span: rows.span }, rows.span.to(function.span));
    call(Some(rows), name, vec![sole_argument(function)], Spelling::Plain, span)
}

fn val(pattern: Pattern, value: Expr) -> Statement {
    Statement::Bind { mutable: false, pattern, ty: None, value }
}

fn define(pattern: Pattern, value: Expr, body: Expr) -> Expr {
    let span = pattern.span.to(body.span);
    then(val(pattern, value), span, body)
}

fn then(first: Statement, span: Span, result: Expr) -> Expr {
    sequence(vec![first, Statement::Expr(result)], span)
}
