//! Finding a part of a large Json value without walking its text each time.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use hashbrown::HashMap;

use super::json_walk::Json;
use crate::recent::notes_on;
use rdd_core::data::{Extent, Value};

/// A shorter text is walked sooner than an index is looked up.
pub const LARGE: usize = 1024;
/// An index costs about as much as this many walks.
const WALKS: usize = 8;

#[derive(Default)]
struct Index {
    walks: Cell<usize>,
    fields: OnceCell<HashMap<String, Extent>>,
    items: OnceCell<Vec<Extent>>,
}

/// The index of a Json value's text, once it has been asked often enough to be worth one.
fn index_of(text: &Value) -> Option<Rc<Index>> {
    let index = (text.str().len() >= LARGE).then(|| notes_on::<Index>(text))?;
    (index.walks.replace(index.walks.get() + 1) >= WALKS).then_some(index)
}

fn extent(whole: &str, part: Json) -> Extent {
    let start = part.text().as_ptr().addr() - whole.as_ptr().addr();
    Extent::new(start, start + part.text().len())
}

pub fn field<'a>(value: &'a Value, name: &str) -> Option<Json<'a>> {
    let text = value.field(0).str();
    let Some(index) = index_of(value.field(0)) else { return Json::whole(text).field(name) };
    let fields = index.fields.get_or_init(|| {
        let mut fields = HashMap::new();
        for (key, part) in Json::whole(text).members().filter_map(|(key, part)| Some((key.string()?, part))) {
            fields.entry(key.into_owned()).or_insert(extent(text, part));
        }
        fields
    });
    fields.get(name).map(|&extent| Json::within(text, extent))
}

pub fn item(value: &Value, place: i64) -> Option<Json<'_>> {
    let text = value.field(0).str();
    let Some(index) = index_of(value.field(0)) else { return Json::whole(text).item(place) };
    let items = index.items.get_or_init(|| Json::whole(text).items().map(|part| extent(text, part)).collect());
    items.get(usize::try_from(place).ok()?).map(|&extent| Json::within(text, extent))
}
