//! A pipe's stage that is a function and not a method.

use super::arguments::Argument;
use super::library::{CONTEXT, canonical};
use super::scope::{Binding, Space};
use super::site::Site;
use super::{Checker, advice};
use rdd_core::data::Kind;
use rdd_core::errors::Result;
use rdd_core::syntax::ast::{Name, Spelling};
use rdd_core::syntax::variable;
use rdd_ir::Expr;

impl Checker {
    pub(super) fn is_stage(&self, site: &Site) -> bool {
        site.name.contains('.')
            || self.scopes.find(Space::Value, site.name, site.name_span).is_some()
            || !self.library.functions(None, canonical(site.name)).is_empty()
            || !self.library.functions(Some(CONTEXT), site.name).is_empty()
    }

    /// Whether the script has a function of the stage's name.
    pub(super) fn is_own_function(&self, site: &Site) -> bool {
        let is_function = match self.scopes.find(Space::Value, site.name, site.name_span) {
            Some(Binding::Variable(slot)) => self.head(&self.variables[*slot as usize].ty).kind == Kind::Function,
            binding => binding.is_some(),
        };
        is_function && self.scopes.is_scripts_own(Space::Value, site.name, site.name_span)
    }

    /// `x | f a` where `x` has no method `f`: that is `f(x, a)`, or `f(x)(a)`.
    pub(super) fn own_stage(&mut self, piped: Expr, mut site: Site) -> Result<Expr> {
        if let Some(Binding::Variable(slot)) = self.scopes.find(Space::Value, site.name, site.name_span) {
            let variable = self.head(&self.variables[*slot as usize].ty);
            if self.is_scala
                && site.lists.is_empty()
                && (variable.kind.is_integer() || matches!(variable.kind, Kind::Bool | Kind::Set))
            {
                let right = self.read(*slot);
                return self.method(piped, "|", [right], site.span);
            }
            advice::check_bar(&self.resolved(&piped.ty), &self.resolved(&self.variables[*slot as usize].ty), &site)?;
        }
        let mut first = site.take_list();
        first.insert(0, Argument::checked(piped, site.span));
        site.lists.insert(0, first);
        let Some((owner, name)) = site.name.rsplit_once('.') else { return self.name(site) };
        let owner = variable(Name { text: owner.rsplit('.').next().unwrap_or(owner).into(), span: site.name_span });
        site.name = name;
        match self.object_named(&owner) {
            Some(object) => self.object_member(object, site),
            None => self.call_at(Some(&owner), Site { spelling: Spelling::Plain, ..site }),
        }
    }
}
