//! In `for (x <- xs if guard) yield body`, each guard runs just before its own body. That shows only through effects.

use rdd_builtins::{Gist, Meaning};
use rdd_core::data::Type;
use rdd_core::errors::{Result, Span};
use rdd_ir::{Expr, Form};

use super::Checker;
use super::site::Site;

impl Checker {
    /// A call on the result of `withFilter`, with the two interleaved where that could show.
    pub(super) fn interleave_guard(&mut self, call: Expr, span: Span) -> Result<Expr> {
        let Form::Builtin(id, args, _) = &call.form else { return Ok(call) };
        let [Expr { form: Form::Builtin(inner, guarded, _), .. }, function] = &args[..] else { return Ok(call) };
        let is_guard = inner.gist() == Some(Gist::Guards);
        if !is_guard || !function.is_lambda() || [function, &guarded[1]].iter().all(|part| self.is_inert(part)) {
            return Ok(call);
        }
        let (items, guard) = (guarded[0].clone(), guarded[1].clone());
        let ty = call.ty.clone();
        match id.meaning() {
            _ if id.gist() == Some(Gist::Guards) => {
                let both = self.combine_tests(guard, function.clone(), span)?;
                Ok(Expr::new(Form::Builtin(*id, vec![items, both], span), ty))
            }
            Some(Meaning::Map) => Ok(self.function("guardedMap", [items, guard, function.clone()], span)?.seen_as(ty)),
            _ if id.get().name() == "flatMap" => {
                let lists = self.function("guardedMap", [items, guard, function.clone()], span)?;
                Ok(self.method(lists, "flatten", [], span)?.seen_as(ty))
            }
            _ => Ok(call),
        }
    }

    fn combine_tests(&mut self, first: Expr, second: Expr, span: Span) -> Result<Expr> {
        let item = self.head(&first.ty).args[0].clone();
        self.make_function(&[item], span, true, |checker, args| {
            let [first, second] = [first, second].map(|test| checker.apply_in_place(test, args.clone(), span));
            Ok(Expr::choose(first?, second?, Expr::flag(false), Type::BOOL))
        })
    }

    /// A call of a function. A lambda's body is written out, after the definitions of its parameters.
    pub(super) fn apply_in_place(&mut self, function: Expr, args: Vec<Expr>, span: Span) -> Result<Expr> {
        match function.form {
            Form::Lambda(params, body) => Ok(Expr::after(
                params.into_iter().zip(args).map(|(param, arg)| Expr::define(param, arg)).collect(),
                *body,
            )),
            Form::Closure(id, captured) if captured.is_empty() => {
                let result = function.ty.args.last().cloned().expect("a function has a result");
                Ok(Expr::new(Form::Call(id, args, span), result))
            }
            _ => self.apply_rest(function, Site::given("", args, span)),
        }
    }
}
