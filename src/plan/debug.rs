//! `toDebugString`: the lineage, drawn as Spark draws it.

use std::fmt::Write;

use super::{Catalog, Node, Rdd};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// A shared parent is drawn each time it is reached, so a loop that uses an RDD twice a round doubles the drawing.
const MAX_BYTES: usize = 512 << 20;

/// `stored` describes a node's cached partitions, if it has any.
pub fn debug_string(rdd: &Rdd, catalog: &Catalog, stored: &dyn Fn(&Node) -> Option<String>) -> Result<String> {
    // Spark shows the level of the RDD asked on every line.
    let level = Some(catalog.get(rdd).level)
        .filter(|level| level.is_stored())
        .map(|level| level.description())
        .unwrap_or_default();
    let (mut text, count) = (String::new(), format!("({})", rdd.partitions));
    let mut pending = vec![(rdd.clone(), format!("{count} "), bar(&count))];
    while let Some((node, lead, prefix)) = pending.pop() {
        let name = catalog.get(&node).name.as_ref().map(|name| format!("{name} ")).unwrap_or_default();
        let indent = if text.is_empty() { "     " } else { "    " };
        let _ = writeln!(text, "{lead}{name}{node} [{level}]");
        if let Some(summary) = stored(&node) {
            let _ = writeln!(text, "{prefix}{indent}{summary}");
        }
        if text.len() > MAX_BYTES {
            return Err(Error::new(message!("this lineage is too large to draw"))
                .help(message!("cut it now and then with `checkpoint`")));
        }
        let parents = catalog.parents(&node);
        for (index, parent) in parents.iter().enumerate().rev() {
            pending.push(if parent.shuffle.is_some() {
                let (stem, count) = (&prefix[..prefix.rfind('|').unwrap_or(0)], format!("({})", parent.rdd.partitions));
                let rail = if index + 1 == parents.len() { "  " } else { "| " };
                (parent.rdd.clone(), format!("{stem}+-{count} "), format!("{stem}{rail}{}", bar(&count)))
            } else {
                (parent.rdd.clone(), prefix.clone(), prefix.clone())
            });
        }
    }
    text.pop();
    Ok(text)
}

/// A `|` under the middle of a partition count.
fn bar(count: &str) -> String {
    let left = (count.len() - 1) / 2;
    format!("{}|{}", " ".repeat(left), " ".repeat(count.len() - left))
}
