//! Looking up a column of keys in one set or map, such as a broadcast table. No key is boxed.

use std::any::Any;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::options::{self, some_where};
use super::{Outcome, failing, tables};
use crate::{ColumnHost, named};
use rdd_core::data::keys::{ABSENT, KeyTable};
use rdd_core::data::{Column, Value};

/// A set or map as columns.
struct Index {
    keys: KeyTable,
    values: Column,
}

type Shared = Arc<OnceLock<Index>>;

/// The indexes of the collections that a session's tasks look things up in. Each is made once, for all batches and
/// threads, and is dropped soon after its collection is.
#[derive(Default)]
pub struct Indexes(Mutex<Vec<Kept>>);

struct Kept {
    owner: Weak<dyn Any + Send + Sync>,
    is_map: bool,
    index: Shared,
}

impl Indexes {
    fn of(&self, collection: &Value) -> Shared {
        const MOST: usize = 64;
        // A map and its keys are one table, but only the map's index has values.
        let (owner, is_map) = match collection {
            Value::Map(map) => (map.watch(), true),
            Value::Set(set) => (set.watch(), false),
            other => other.mistyped("Set"),
        };
        let mut indexes = self.0.lock();
        indexes.retain(|kept| kept.owner.strong_count() > 0);
        if let Some(kept) = indexes.iter().find(|kept| kept.owner.ptr_eq(&owner) && kept.is_map == is_map) {
            return kept.index.clone();
        }

        if indexes.len() > MOST {
            indexes.remove(0);
        }
        let index = Shared::default();
        indexes.push(Kept { owner, is_map, index: index.clone() });
        index
    }
}

/// Each key's place in the collection, or `ABSENT`; and the collection's values.
fn places(args: &[Column], host: &dyn ColumnHost) -> Outcome<(Vec<u32>, Column)> {
    let [this, key] = named(args);
    let Some(collection) = this.constant() else {
        let (places, values) = tables::search(this, key)?;
        return Ok((places.into_iter().map(|place| place.unwrap_or(ABSENT)).collect(), values));
    };
    let shared = host.indexes().map_or_else(Shared::default, |indexes| indexes.of(collection));
    let index = shared.get_or_init(|| index(collection));
    Ok((index.keys.find(&as_keys(key)), index.values.clone()))
}

fn index(collection: &Value) -> Index {
    let (keys, values) = match collection {
        Value::Map(map) => {
            (Column::unbox(&map.keys().collect::<Vec<_>>()), Column::unbox(&map.values().collect::<Vec<_>>()))
        }
        set => (Column::unbox(&set.set().iter().collect::<Vec<_>>()), Column::EMPTY),
    };
    let mut table = KeyTable::new(usize::MAX, keys.len());
    keys.batches().for_each(|keys| drop(table.assign(&as_keys(&keys))));
    Index { keys: table, values }
}

/// In a Set or Map, unlike in an RDD, -0.0 is the same key as 0.0.
pub fn as_keys(keys: &Column) -> Column {
    if let Column::Double(_) = keys.variant() {
        Column::Double(keys.doubles().iter().map(|key| key + 0.0).collect())
    } else {
        keys.clone()
    }
}

pub fn contains(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    Ok(Column::Bool(places(args, host)?.0.into_iter().map(|place| place != ABSENT).collect()))
}

/// Whether each row's key is there, and the values of those that are.
fn find(args: &[Column], host: &dyn ColumnHost) -> Outcome<(Vec<bool>, Column)> {
    let (mut places, values) = places(args, host)?;
    let found: Vec<bool> = places.iter().map(|&place| place != ABSENT).collect();
    if found.contains(&false) {
        places = Column::rows_where(&found, true).into_iter().map(|row| places[row as usize]).collect();
    }
    Ok((found, values.take(&places)))
}

pub fn value(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let (found, values) = find(args, host)?;
    if values.len() == found.len() { Ok(values) } else { Err(failing(found.iter().map(|found| !found))) }
}

pub fn get(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    find(args, host).map(|(found, values)| some_where(&found, true, values))
}

pub fn get_or_else(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    options::get_or_else(&get(args, host)?, &args[2], host)
}
