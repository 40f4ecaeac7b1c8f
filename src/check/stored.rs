//! A file holds an iterator as the list of its items. An iterator is made of it again when the file is read.

use rdd_core::data::{Flavour, Kind, Type};
use rdd_core::errors::{Result, Span};
use rdd_ir::Expr;

use super::Checker;
use super::sequences::ITERATOR;

impl Checker {
    /// The type with each Iterator replaced by a marked List, or `None` if it has no Iterator.
    pub(super) fn mark_iterators(&self, ty: &Type) -> Option<Type> {
        fn mark(checker: &Checker, ty: &Type) -> Type {
            match checker.is_prelude_class(ty, ITERATOR) {
                true => Type::list(mark(checker, &ty.args[0])).flavoured(Flavour::Iterator),
                false => ty.map_args(|part| mark(checker, part)),
            }
        }
        let ty = self.resolved(ty);
        ty.contains(&|part| self.is_prelude_class(part, ITERATOR)).then(|| mark(self, &ty))
    }

    /// The value with each iterator in it replaced by its remaining items.
    pub(super) fn drain_iterators(&mut self, value: Expr, span: Span) -> Result<Expr> {
        let ty = self.head(&value.ty);
        match ty.kind {
            _ if self.mark_iterators(&ty).is_none() => Ok(value),
            Kind::Record(_) => self.map_fields(value, &ty, |checker, _, field| checker.drain_iterators(field, span)),
            Kind::Rdd | Kind::List | Kind::Array | Kind::Option => {
                self.map_items(value, "map", span, |checker, item| checker.drain_iterators(item, span))
            }
            _ if self.is_prelude_class(&ty, ITERATOR) => {
                let items = self.library_value(value, None, span)?;
                self.drain_iterators(items, span)
            }
            _ => Ok(value),
        }
    }
}
