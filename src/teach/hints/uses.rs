//! What a function of one element does with the parts of that element, however it is worded.

use hashbrown::HashMap;

use rdd_builtins::{Gist, Meaning};
use rdd_ir::{Expr, Form, Function, Slot};

/// The fields that lead from the element to a part of it.
type Path = Vec<usize>;

pub struct Uses<'a> {
    function: &'a Function,
    /// The variables that are only names for parts.
    names: HashMap<Slot, Path>,
    /// Each part that is used, with the expressions around it, the nearest last.
    uses: Vec<(Path, [Option<&'a Expr>; 2])>,
}

impl<'a> Uses<'a> {
    pub fn of(function: &'a Function) -> Uses<'a> {
        let mut uses = Uses { function, names: HashMap::from([(0, Vec::new())]), uses: Vec::new() };
        uses.find(&function.body, [None, None]);
        uses
    }

    fn find(&mut self, expr: &'a Expr, around: [Option<&'a Expr>; 2]) {
        if let Form::Define(slot, value) = &expr.form
            && let Some(path) = self.path(value)
        {
            self.names.insert(*slot, path);
        } else if let Some(path) = self.path(expr) {
            self.uses.push((path, around));
        } else {
            // A `var` that started as a part may now be anything made of it.
            if let Form::Assign(slot, ..) = &expr.form {
                self.uses.extend(self.names.remove(slot).map(|path| (path, [None, None])));
            }
            expr.each_child(&mut |child| self.find(child, [around[1], Some(expr)]));
        }
    }

    fn path(&self, expr: &Expr) -> Option<Path> {
        let (whole, index) = match &expr.form {
            Form::Read(slot) | Form::Take(slot) => return self.names.get(slot).cloned(),
            Form::Field(record, index) => (&**record, *index),
            Form::Builtin(builtin, args, _) => match builtin.gist()? {
                Gist::Half(index) => (&args[0], index),
                _ => return None,
            },
            _ => return None,
        };
        self.path(whole).map(|path| [path, vec![index]].concat())
    }

    /// The uses of a part, of anything in it, and of anything that holds it.
    fn touching(&self, part: &[usize]) -> impl Iterator<Item = &(Path, [Option<&'a Expr>; 2])> {
        self.uses.iter().filter(move |(path, _)| path.starts_with(part) || part.starts_with(path))
    }

    /// The expression that gives the result, past any definitions. For a new array, the one that gives its items.
    pub fn result(&self) -> &'a Expr {
        let inner = |expr: &&'a Expr| match &expr.form {
            Form::Block(parts) => parts.last(),
            Form::Builtin(builtin, args, _) if builtin.meaning() == Some(Meaning::NewArray) => args.last(),
            _ => None,
        };
        std::iter::successors(Some(&self.function.body), inner).last().unwrap_or(&self.function.body)
    }

    /// Whether it returns a pair whose key is this part of the element.
    pub fn is_keyed_by(&self, part: &[usize]) -> bool {
        let key = match &self.result().form {
            Form::Record(_, fields) if fields.len() == 2 => &fields[0],
            Form::Builtin(builtin, args, _) if builtin.gist() == Some(Gist::PairsWithOne) => &args[0],
            _ => return false,
        };
        self.path(key).is_some_and(|path| path == part)
    }

    /// Whether it passes a pair's key on and otherwise ignores it, so that `mapValues` could do the same.
    pub fn only_maps_values(&self) -> bool {
        self.is_keyed_by(&[0]) && self.touching(&[0]).count() == 1
    }

    /// How it totals the list at `part`, if it does nothing else with it.
    pub fn totals_of(&self, part: &[usize]) -> Option<Vec<Gist>> {
        let method = |expr: Option<&Expr>| if let Form::Builtin(id, ..) = expr?.form { Some(id) } else { None };
        let total = |(path, [outer, inner]): &(Path, [Option<&Expr>; 2])| {
            let first = method(*inner).filter(|_| path == part)?;
            let last = if first.meaning() == Some(Meaning::Map) { method(*outer)? } else { first };
            last.gist().filter(|gist| matches!(gist, Gist::Sums | Gist::Counts | Gist::Totals))
        };
        self.touching(part).map(total).collect::<Option<Vec<_>>>().filter(|totals| !totals.is_empty())
    }
}
