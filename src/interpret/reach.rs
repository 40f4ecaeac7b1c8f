//! Which top-level variables a later REPL input can still reach. Clearing the others frees their cached RDDs.

use std::ops::Range;
use std::rc::Rc;

use ecow::EcoString;
use hashbrown::{HashMap, HashSet};

use rdd_check::{Definition, DefinitionKind};
use rdd_core::syntax::tokens;

/// The slots that using a name may read. A `def` reads its variables when it is called, and they are those that were
/// in scope where it was written.
type Reads = Rc<HashSet<usize>>;

#[derive(Default)]
pub(super) struct Reach {
    named: HashMap<EcoString, Reads>,
    /// Even once its name means another, a class is reached through its old values, an object through imports, and an
    /// implicit value by its type.
    read_by_members: HashSet<usize>,
}

impl Reach {
    /// The slots that nothing can read, once this input has made these definitions and filled these new slots.
    pub fn unreachable_after(&mut self, input: &str, defined: &[&Definition], new: Range<usize>) -> Vec<usize> {
        let words: HashSet<&str> = tokens(input).into_iter().map(|(_, range)| input[range].trim_matches('`')).collect();
        let reads = Rc::new(self.reads_of(&words, defined, new.clone()));

        let mut candidates: HashSet<usize> = new.collect();
        for Definition { name, kind } in defined {
            let own = match kind {
                DefinitionKind::Variable { slot, .. } => Rc::new([*slot as usize].into()),
                DefinitionKind::LazyValue | DefinitionKind::Def | DefinitionKind::Class | DefinitionKind::Object => {
                    reads.clone()
                }
            };
            let hidden = self.named.insert(name.clone(), own);
            candidates.extend(hidden.iter().flat_map(|hidden| hidden.iter()));
        }
        if ["class", "trait", "object", "implicit"].iter().any(|word| words.contains(word)) {
            self.read_by_members.extend(reads.iter());
        }

        let is_read =
            |slot: &usize| self.read_by_members.contains(slot) || self.named.values().any(|reads| reads.contains(slot));
        candidates.into_iter().filter(|slot| !is_read(slot)).collect()
    }

    /// What the code in an input of these words may read.
    fn reads_of(&self, words: &HashSet<&str>, defined: &[&Definition], new: Range<usize>) -> HashSet<usize> {
        let mut reads = HashSet::new();
        let mut hidden_here = HashSet::new();
        for Definition { name, kind } in defined {
            match kind {
                DefinitionKind::Variable { slot, .. } => drop(reads.insert(*slot as usize)),
                // Its variables have slots but no top-level names.
                DefinitionKind::Object | DefinitionKind::Class | DefinitionKind::LazyValue => reads.extend(new.clone()),
                // Within the input, the name of a `def` never means an earlier one.
                DefinitionKind::Def => drop(hidden_here.insert(name.as_str())),
            }
        }
        let earlier = words.difference(&hidden_here).filter_map(|&word| self.named.get(word));
        reads.extend(earlier.flat_map(|reads| reads.iter()));
        reads
    }
}
