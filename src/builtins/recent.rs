//! What this thread has found out about the last few large values that it was asked about, so that a loop over the
//! places of one text, or the fields of one record, need not search it from the start each time.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use rdd_core::data::Value;

const REMEMBERED: usize = 4;

thread_local! {
    /// Holding a value keeps its address from being used for another.
    static RECENT: RefCell<Vec<(Value, Rc<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// The notes of this kind on a String or a List. They start empty.
pub fn notes_on<T: Any + Default>(value: &Value) -> Rc<T> {
    let is_same = |known: &Value| match (known, value) {
        (Value::Str(known), Value::Str(text)) => std::ptr::eq(known.as_str(), text.as_str()),
        (Value::List(known), Value::List(list)) => known.is_identical(list),
        _ => false,
    };
    RECENT.with_borrow_mut(|recent| {
        match recent.iter().position(|(known, notes)| is_same(known) && notes.is::<T>()) {
            Some(place) => recent[..=place].rotate_right(1),
            None => {
                recent.truncate(REMEMBERED - 1);
                recent.insert(0, (value.clone(), Rc::new(T::default())));
            }
        }
        recent[0].1.clone().downcast().expect("its kind was just seen")
    })
}
