//! `new` before the name of a collection, whose argument is a size and not an item.

use super::Checker;
use super::library::canonical;
use super::scope::Space;
use super::site::Site;
use rdd_core::data::Type;
use rdd_core::errors::{Error, Result, Span};
use rdd_core::message;
use rdd_core::syntax::ast::{self, ExprKind};
use rdd_ir::Expr;

/// The `Array` of `Array(...)` or `Array.name(...)`.
pub(super) fn maker(call: &ast::Call) -> &str {
    match call.receiver.as_ref().map(|receiver| &receiver.kind) {
        Some(ExprKind::Call(owner))
            if owner.arg_lists.is_empty() && owner.name.text.starts_with(char::is_uppercase) =>
        {
            &owner.name.text
        }
        _ => &call.name.text,
    }
}

impl Checker {
    /// `new Array[Int](n)` is n zeros. Any other call gives `None`, and means the same with `new` as without.
    pub(super) fn created_collection(
        &mut self,
        call: &ast::Call,
        span: Span,
        hint: Option<&Type>,
    ) -> Result<Option<Expr>> {
        let name = &call.name;
        let has_arguments = call.arg_lists.first().is_some_and(|list| !list.is_empty());
        if !(call.is_new && has_arguments && matches!(canonical(&name.text), "List" | "Set" | "Map"))
            || call.receiver.is_some()
            || [Space::Value, Space::Object]
                .iter()
                .any(|&space| self.scopes.find(space, &name.text, name.span).is_some())
        {
            return Ok(None);
        }
        let mut site = Site::written(call, span, hint);
        let ([size], "Array") = (&site.take_list()[..], name.text.as_str()) else {
            return Err(Error::new(message!("`new {name}` takes no items", name = name.text))
                .help(message!("leave out `new`, as in `{name}(1, 2)`", name = name.text))
                .at(span));
        };

        let item = match (call.type_args.first(), hint.map(|hint| self.head(hint))) {
            (Some(written), _) => self.annotation(written)?,
            (None, Some(hint)) if hint.args.len() == 1 => hint.args[0].clone(),
            _ => self.unknown(),
        };
        let zero = self.zero(&item, span)?;
        let size = self.argument_as(size.clone(), &Type::INT)?.seen_as(Type::INT);
        let zeros = self.call_intrinsic("filledArray", [size, zero], Type::list(item), span);
        let zeros = self.create_array(zeros, span);
        self.apply_rest(zeros, site).map(Some)
    }
}
