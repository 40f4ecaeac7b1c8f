//! A function's variables, while it runs on a batch.
//!
//! A branch runs on only some rows, and a list's lambda on one row for each item. Each such selection is a scope. A
//! variable is carried into a scope when it is first read there, and carried back out if it was assigned.

use smallvec::SmallVec;

use rdd_builtins::{Rows, Stop};
use rdd_core::data::{Buffer, Column};
use rdd_ir::Slot;

pub(super) struct Frame {
    scopes: Vec<Scope>,
    /// The size of the same frame in the row evaluator.
    pub slots: usize,
}

struct Scope {
    len: usize,
    /// Which of the enclosing scope's rows each row is.
    rows: Rows,
    variables: SmallVec<[Variable; 4]>,
}

struct Variable {
    slot: Slot,
    column: Column,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    DefinedHere,
    CarriedIn,
    Assigned,
}

impl Scope {
    fn find(&self, slot: Slot) -> Option<usize> {
        self.variables.iter().position(|variable| variable.slot == slot)
    }

    fn put(&mut self, slot: Slot, column: Column, state: State) {
        match self.find(slot) {
            Some(at) => self.variables[at] = Variable { slot, column, state },
            None => self.variables.push(Variable { slot, column, state }),
        }
    }

    /// The enclosing scope's row for each row, unless they are the same rows.
    fn outer_rows(&mut self) -> Option<&Buffer<u32>> {
        if let Rows::Items(lists) = &self.rows {
            self.rows = Rows::Picked(lists.owners().into());
        }
        if let Rows::Picked(rows) = &self.rows { Some(rows) } else { None }
    }

    fn carry_in(&mut self, column: Column) -> Column {
        match column {
            Column::Const(value, _) => Column::Const(value, self.len),
            column => self.outer_rows().map_or_else(|| column.clone(), |rows| column.take(rows)),
        }
    }
}

impl Frame {
    pub fn new(slots: usize, len: usize, args: impl Iterator<Item = Column>) -> Frame {
        let variables =
            args.zip(0..).map(|(column, slot)| Variable { slot, column, state: State::DefinedHere }).collect();
        Frame { scopes: vec![Scope { len, rows: Rows::Same, variables }], slots }
    }

    fn top(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the function's own scope is never left")
    }

    pub fn len(&self) -> usize {
        self.scopes[self.scopes.len() - 1].len
    }

    pub fn depth(&self) -> usize {
        self.scopes.len()
    }

    /// The innermost scope that has the variable, and its place there.
    fn locate(&self, slot: Slot) -> Option<(usize, usize)> {
        self.scopes.iter().enumerate().rev().find_map(|(depth, scope)| Some((depth, scope.find(slot)?)))
    }

    fn stored(&self, slot: Slot) -> (usize, &Column) {
        let (depth, at) = self.locate(slot).expect("a variable is defined before it is read");
        (depth, &self.scopes[depth].variables[at].column)
    }

    pub fn is_constant(&self, slot: Slot) -> bool {
        self.stored(slot).1.constant().is_some()
    }

    pub fn read(&mut self, slot: Slot) -> Column {
        let (depth, column) = self.stored(slot);
        let column = column.clone();
        self.scopes[depth + 1..].iter_mut().fold(column, |column, scope| {
            let column = scope.carry_in(column);
            scope.put(slot, column.clone(), State::CarriedIn);
            column
        })
    }

    /// One field of a variable, without carrying in the others. The path is given from the inside out.
    /// `None` if a record on the path is null in some row.
    pub fn read_field(&mut self, slot: Slot, path: &[usize]) -> Option<Column> {
        let (depth, column) = self.stored(slot);
        let (outermost, inner) = path.split_last().expect("a field has a path");
        let get_field = |record: &Column, index: usize| record.find_null().is_none().then(|| record.field(index));
        let field =
            inner.iter().rev().try_fold(get_field(column, *outermost)?, |record, &index| get_field(&record, index))?;
        Some(self.scopes[depth + 1..].iter_mut().fold(field, |column, scope| scope.carry_in(column)))
    }

    /// The last read in this scope. With no other owner, the column can be overwritten by what is computed from it.
    pub fn take(&mut self, slot: Slot) -> Column {
        let column = self.read(slot);
        self.top().variables.retain(|variable| variable.slot != slot);
        column
    }

    pub fn define(&mut self, slot: Slot, column: Column) {
        self.top().put(slot, column, State::DefinedHere);
    }

    pub fn assign(&mut self, slot: Slot, column: Column) {
        let scope = self.top();
        let is_local = scope.find(slot).is_some_and(|at| scope.variables[at].state == State::DefinedHere);
        scope.put(slot, column, if is_local { State::DefinedHere } else { State::Assigned });
    }

    pub fn enter(&mut self, rows: Rows, len: usize) {
        // One row that is about to stand for many, as in `mapPartitions`: its tables will be searched for each.
        if self.len() == 1 && len > 1 {
            for variable in self.scopes.iter_mut().filter(|scope| scope.len == 1).flat_map(|scope| &mut scope.variables)
            {
                variable.column = std::mem::replace(&mut variable.column, Column::EMPTY).with_tables_boxed();
            }
        }
        self.scopes.push(Scope { len, rows, variables: SmallVec::new() });
    }

    /// Leaves scopes until `depth` remain, carrying out what was assigned, or else which rows failed.
    pub fn leave<T>(&mut self, depth: usize, mut result: Result<T, Stop>) -> Result<T, Stop> {
        while self.scopes.len() > depth {
            let mut scope = self.scopes.pop().expect("there are more than `depth`");
            match &mut result {
                Ok(_) => self.carry_out(&mut scope),
                Err(Stop::Failed(failed)) => {
                    if let Some(rows) = scope.outer_rows() {
                        failed.iter_mut().for_each(|row| *row = rows[*row as usize]);
                        failed.sort_unstable();
                        failed.dedup();
                    }
                }
                Err(_) => {}
            }
        }
        result
    }

    fn carry_out(&mut self, scope: &mut Scope) {
        for Variable { slot, column, state } in std::mem::take(&mut scope.variables) {
            if state == State::Assigned && self.locate(slot).is_some() {
                let whole = match scope.outer_rows() {
                    Some(rows) => self.read(slot).overwrite(rows, column),
                    None => column,
                };
                self.assign(slot, whole);
            }
        }
    }
}
