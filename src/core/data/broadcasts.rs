//! A broadcast goes to each executor once. So where a stage is serialised, a number stands for each one in it.

use std::cell::RefCell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Class, Fields, Value};

const NAME: &str = "Broadcast";

thread_local! {
    /// The broadcasts of the stage that is being written or read.
    static APART: RefCell<Option<Vec<Broadcast>>> = const { RefCell::new(None) };
}

/// The fields of the value that a script holds. Two are equal if one call made both.
#[derive(Clone, Serialize, Deserialize)]
pub struct Broadcast(Fields);

impl Broadcast {
    pub fn of(content: Value) -> Value {
        Value::opaque(NAME, [content])
    }

    /// The value, if it is a broadcast.
    pub fn in_value(value: &Value) -> Option<Broadcast> {
        let Value::Record(Class::OPAQUE, fields) = value else { return None };
        is_named(fields).then(|| Broadcast(fields.clone()))
    }

    pub fn may_change(&self) -> bool {
        self.0.iter().any(Value::may_change)
    }

    /// Whether the script can no longer reach it.
    pub fn is_forgotten(&mut self) -> bool {
        self.0.is_unique()
    }
}

fn is_named(fields: &Fields) -> bool {
    matches!(&fields[0], Value::Str(name) if name == NAME)
}

impl PartialEq for Broadcast {
    fn eq(&self, other: &Broadcast) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
    }
}

/// Within `work`, a broadcast is written and read as its place in the list. Writing adds those that it meets.
pub fn with_broadcasts_apart<T>(broadcasts: &mut Vec<Broadcast>, work: impl FnOnce() -> T) -> T {
    let outer = APART.replace(Some(std::mem::take(broadcasts)));
    let result = work();
    *broadcasts = APART.replace(outer).unwrap_or_default();
    result
}

/// How a [`Value::Record`] is serialised. Among a stage's library values, each first says whether it is a broadcast.
pub(super) mod record {
    use super::*;
    use serde::ser::SerializeTuple;

    #[derive(Serialize, Deserialize)]
    enum Sent<F> {
        Here(F),
        Apart(usize),
    }

    fn may_be_apart(class: Class) -> bool {
        class == Class::OPAQUE && APART.with_borrow(Option::is_some)
    }

    fn place_of(broadcast: Broadcast) -> usize {
        APART.with_borrow_mut(|list| {
            let list = list.get_or_insert_default();
            list.iter().position(|own| *own == broadcast).unwrap_or_else(|| {
                list.push(broadcast);
                list.len() - 1
            })
        })
    }

    pub fn serialize<S: Serializer>(class: &Class, fields: &Fields, out: S) -> Result<S::Ok, S::Error> {
        let mut parts = out.serialize_tuple(2)?;
        parts.serialize_element(class)?;
        if !may_be_apart(*class) {
            parts.serialize_element(fields)?;
        } else if is_named(fields) {
            parts.serialize_element(&Sent::<&Fields>::Apart(place_of(Broadcast(fields.clone()))))?;
        } else {
            parts.serialize_element(&Sent::Here(fields))?;
        }
        parts.end()
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<(Class, Fields), D::Error> {
        input.deserialize_tuple(2, Parts)
    }

    struct Parts;

    impl<'de> de::Visitor<'de> for Parts {
        type Value = (Class, Fields);

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a record")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut parts: A) -> Result<(Class, Fields), A::Error> {
            let damaged = || de::Error::custom("not a record");
            let class = parts.next_element()?.ok_or_else(damaged)?;
            let sent = if may_be_apart(class) { parts.next_element()? } else { parts.next_element()?.map(Sent::Here) };
            let fields = sent.and_then(|sent| match sent {
                Sent::Here(fields) => Some(fields),
                Sent::Apart(place) => APART.with_borrow(|list| Some(list.as_ref()?.get(place)?.0.clone())),
            });
            Ok((class, fields.ok_or_else(damaged)?))
        }
    }
}
