//! Fits a format to the rows that are about to be written in it, where their type does not say all that it needs.

use std::sync::Arc;

use super::Driver;
use rdd_core::data::{Type, Value};
use rdd_core::errors::Result;
use rdd_engine::Action;
use rdd_io::{Outline, SaveFormat, WritePrerequisite};
use rdd_plan::{Dependency, Level, Node, Op, Origin, Rdd, Step};

impl Driver {
    /// `rows` is an RDD or a List. Also returns the rows to write: an RDD that had to be looked at first is kept, so
    /// that it is computed once.
    pub(super) fn fit_format(
        &mut self,
        origin: &Origin,
        mut rows: Value,
        element: &Type,
        mut format: SaveFormat,
    ) -> Result<(Value, SaveFormat)> {
        match format.format.get_write_prerequisite(element).filter(|_| !self.is_rehearsing()) {
            Some(WritePrerequisite::Outline) => {
                format.config.csv.columns = self.outline(origin, &mut rows, element)?.columns();
            }
            Some(WritePrerequisite::SourceHeader) if matches!(rows, Value::Handle(_)) => {
                format.config.csv.columns = self.header_read(&Node::of(&rows)).unwrap_or_default();
            }
            Some(WritePrerequisite::SourceHeader) | None => {}
        }
        Ok((rows, format))
    }

    fn outline(&mut self, origin: &Origin, rows: &mut Value, element: &Type) -> Result<Outline> {
        let mut outline = Outline::default();
        if let Value::List(list) = rows {
            return outline.see(&list.column(), element).map(|()| outline);
        }
        let rdd = Node::of(rows);
        let kept = Arc::new(self.node("MapPartitionsRDD", origin, rdd.partitions, Op::Same));
        kept.set_parents(vec![Dependency::narrow(rdd)]);
        self.engine.catalog.edit(&kept).level = Level::MEMORY_AND_DISK_SER;
        *rows = Value::Handle(kept.clone());
        let parts = self.run_all(origin, &kept, Action::Outline(element.clone()))?;
        Ok(parts.iter().fold(outline, |outline, part| outline.merge(&part.get(0))))
    }

    /// The header of the file that Rows come from, unless a function may have made others of them.
    fn header_read(&self, rdd: &Rdd) -> Option<Vec<String>> {
        let lineage = self.engine.catalog.lineage(rdd);
        let makes_rows =
            |node: &Rdd| matches!(node.op, Op::Step(Step::Map(_) | Step::FlatMap(_)) | Op::Partitions { .. });
        let input = lineage.iter().find_map(|node| if let Op::Read(input) = &node.op { Some(input) } else { None })?;
        (!lineage.iter().any(makes_rows)).then(|| input.header(&self.engine.platform))?
    }
}
