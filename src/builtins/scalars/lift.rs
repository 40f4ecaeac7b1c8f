//! Turns one plain Rust expression into both forms of a built-in.
//!
//! `lift!(|text: &str, n: i64| ...)` reads each parameter through [`Arg`] and stores each result through [`Output`].
//! Constants are not expanded, and a result that is a piece of an argument's text stays an extent of that text.

use std::any::Any;
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use crate::Stop;
use rdd_core::data::{Buffer, Column, Extent, Lists, Strings, StringsBuilder, Value};
use rdd_core::errors::Result;

/// The row form alone. The body may use `?`.
macro_rules! row_form {
    (|$($name:ident: $ty:ty),*| $body:expr) => {
        $crate::looks!(|[$($name),*]| {
            use $crate::scalars::lift;
            $(let $name = <$ty as lift::Arg>::of($name)?;)*
            lift::value(|| $body)
        })
    };
}

/// Both forms. The body may use `?`.
macro_rules! lift {
    (|$($name:ident: $ty:ty),*| $body:expr) => {
        $crate::scalars::lift::row_form!(|$($name: $ty),*| $body).columns(|args, _| {
            use $crate::scalars::lift;
            let [$($name),*] = $crate::named(args);
            $(let $name = <$ty as lift::Arg>::reader($name)?;)*
            lift::column(args, |row| {
                $(let $name = <$ty as lift::Arg>::get(&$name, row);)*
                $body
            })
        })
    };
}

/// Both forms of a built-in that appends its result to `out`, so that a batch needs no allocation for each row.
macro_rules! lift_writer {
    (|$out:ident, $($name:ident: $ty:ty),*| $body:expr) => {
        $crate::scalars::lift::row_form!(|$($name: $ty),*| {
            $crate::scalars::lift::written(|$out| $body)
        })
        .columns(|args, _| {
            use $crate::scalars::lift;
            let [$($name),*] = $crate::named(args);
            $(let $name = <$ty as lift::Arg>::reader($name)?;)*
            lift::written_column(args[0].len(), |row, $out| {
                $(let $name = <$ty as lift::Arg>::get(&$name, row);)*
                $body
            })
        })
    };
}

pub(crate) use {lift, lift_writer, row_form};

/// Past this much new text, a batch should be cut in two.
pub const MAX_BATCH_TEXT: usize = 1 << 26;

#[inline]
pub fn value<R: Output>(body: impl FnOnce() -> R) -> Result<Value> {
    body().into_value()
}

#[inline]
pub fn column<R: Output>(args: &[Column], body: impl FnMut(usize) -> R) -> Result<Column, Stop> {
    R::into_column(args, (0..args[0].len()).map(body))
}

pub fn written(write: impl FnOnce(&mut String) -> Result<()>) -> Result<String> {
    let mut out = String::new();
    write(&mut out).map(|()| out)
}

#[inline]
pub fn written_column(len: usize, mut write: impl FnMut(usize, &mut String) -> Result<()>) -> Result<Column, Stop> {
    let (mut builder, mut failed) = (StringsBuilder::default(), Vec::new());
    for row in 0..len {
        if builder.text.len() > MAX_BATCH_TEXT {
            return Err(Stop::TooLarge);
        }
        if write(row, &mut builder.text).is_err() {
            failed.push(row as u32);
        }
        builder.end_row();
    }
    unless_failed(Column::Str(builder.finish()), failed)
}

pub fn unless_failed(column: Column, failed: Vec<u32>) -> Result<Column, Stop> {
    if failed.is_empty() { Ok(column) } else { Err(Stop::Failed(failed)) }
}

/// A parameter's type.
pub trait Arg<'a>: Sized {
    type Reader;

    fn of(value: &'a Value) -> Result<Self>;
    fn reader(column: &'a Column) -> Result<Self::Reader, Stop>;
    fn get(reader: &Self::Reader, row: usize) -> Self;
}

/// A result's type.
pub trait Output: Sized {
    fn into_value(self) -> Result<Value>;
    fn into_column(args: &[Column], rows: impl Iterator<Item = Self>) -> Result<Column, Stop>;
}

/// A type that a column holds as a bare array.
pub trait Plain: Copy + Default {
    fn operand(column: &Column) -> Operand<Self>;
    fn column(rows: Buffer<Self>) -> Column;
}

pub enum Operand<T> {
    One(T),
    Many(Buffer<T>),
}

macro_rules! plain {
    ($($ty:ty: $variant:ident, $one:ident, $many:ident;)*) => {$(
        impl Plain for $ty {
            fn operand(column: &Column) -> Operand<$ty> {
                column.constant().map_or_else(|| Operand::Many(column.$many()), |value| Operand::One(value.$one()))
            }

            fn column(rows: Buffer<$ty>) -> Column {
                Column::$variant(rows)
            }
        }

        impl<'a> Arg<'a> for $ty {
            /// The rows, and a mask that sends every row of a constant to its one value.
            type Reader = (&'a [$ty], usize);

            #[inline]
            fn of(value: &Value) -> Result<$ty> {
                Ok(value.$one())
            }

            fn reader(column: &'a Column) -> Result<Self::Reader, Stop> {
                match column {
                    Column::$variant(rows) => Ok((rows, usize::MAX)),
                    Column::Const(Value::$variant(one), _) => Ok((std::slice::from_ref(one), 0)),
                    _ => Err(Stop::ByRows),
                }
            }

            #[inline]
            fn get(&(rows, mask): &Self::Reader, row: usize) -> $ty {
                rows[row & mask]
            }
        }

        impl Output for $ty {
            #[inline]
            fn into_value(self) -> Result<Value> {
                Ok(self.into())
            }

            #[inline]
            fn into_column(_: &[Column], rows: impl Iterator<Item = $ty>) -> Result<Column, Stop> {
                Ok(Column::$variant(rows.collect()))
            }
        }
    )*};
}

plain! {
    bool: Bool, bool, bools;
    i64: Int, int, ints;
    f64: Double, double, doubles;
    char: Char, char, chars;
}

impl<'a> Arg<'a> for &'a str {
    /// A constant has no extents.
    type Reader = (&'a str, &'a [Extent]);

    #[inline]
    fn of(value: &'a Value) -> Result<&'a str> {
        Ok(value.str())
    }

    fn reader(column: &'a Column) -> Result<Self::Reader, Stop> {
        match column {
            Column::Str(strings) => Ok((&strings.text, &strings.extents)),
            Column::Const(value, _) => Ok((value.str(), &[])),
            _ => Err(Stop::ByRows),
        }
    }

    #[inline]
    fn get(&(text, extents): &Self::Reader, row: usize) -> &'a str {
        extents.get(row).map_or(text, |extent| &text[extent.range()])
    }
}

/// A parameter that may be left out.
impl<'a, T: Arg<'a>> Arg<'a> for Option<T> {
    type Reader = Option<T::Reader>;

    fn of(value: &'a Value) -> Result<Self> {
        value.given().map(T::of).transpose()
    }

    fn reader(column: &'a Column) -> Result<Self::Reader, Stop> {
        if matches!(column, Column::Const(Value::Unit, _)) { Ok(None) } else { T::reader(column).map(Some) }
    }

    #[inline]
    fn get(reader: &Self::Reader, row: usize) -> Self {
        reader.as_ref().map(|reader| T::get(reader, row))
    }
}

/// A String parameter in a little language, such as a regex or a format, that is worth reading only once.
pub trait Compiled: Any + Sized {
    fn compile(source: &str) -> Result<Self>;

    /// [`Compiled::compile`], through a cache for each thread.
    fn cached(source: &str) -> Result<Rc<Self>> {
        const CAPACITY: usize = 256;
        thread_local!(static CACHE: RefCell<hashbrown::HashMap<String, Rc<dyn Any>>> = RefCell::default());
        if let Some(known) = CACHE.with_borrow(|cache| cache.get(source)?.clone().downcast().ok()) {
            return Ok(known);
        }
        let compiled = Rc::new(Self::compile(source)?);
        CACHE.with_borrow_mut(|cache| {
            if cache.len() == CAPACITY {
                cache.clear();
            }
            cache.insert(source.into(), compiled.clone());
        });
        Ok(compiled)
    }
}

impl<T: Compiled> Arg<'_> for Rc<T> {
    type Reader = Rc<T>;

    fn of(value: &Value) -> Result<Rc<T>> {
        T::cached(value.str())
    }

    fn reader(column: &Column) -> Result<Rc<T>, Stop> {
        column.constant().and_then(|source| Self::of(source).ok()).ok_or(Stop::ByRows)
    }

    #[inline]
    fn get(reader: &Rc<T>, _: usize) -> Rc<T> {
        reader.clone()
    }
}

impl Output for usize {
    #[inline]
    fn into_value(self) -> Result<Value> {
        Ok(self.into())
    }

    #[inline]
    fn into_column(args: &[Column], rows: impl Iterator<Item = usize>) -> Result<Column, Stop> {
        i64::into_column(args, rows.map(|count| count as i64))
    }
}

impl Output for Value {
    #[inline]
    fn into_value(self) -> Result<Value> {
        Ok(self)
    }

    fn into_column(_: &[Column], rows: impl Iterator<Item = Value>) -> Result<Column, Stop> {
        Ok(Column::from_values(&rows.collect::<Vec<_>>()))
    }
}

macro_rules! text_outputs {
    ($($ty:ty),*) => {$(
        impl Output for $ty {
            #[inline]
            fn into_value(self) -> Result<Value> {
                Ok(Value::Str(self.into()))
            }

            #[inline]
            fn into_column(args: &[Column], rows: impl Iterator<Item = Self>) -> Result<Column, Stop> {
                text_column(args, rows)
            }
        }
    )*};
}

text_outputs!(&str, String, Cow<'_, str>);

/// Extents of the first text among the arguments if every row lies in it, and otherwise a copy.
#[inline]
fn text_column<T: AsRef<str>>(args: &[Column], rows: impl Iterator<Item = T>) -> Result<Column, Stop> {
    let mut output = TextOutput::new(args);
    for row in rows {
        match output.source.and_then(|source| extent_within(source.text.as_str(), row.as_ref())) {
            Some(extent) => output.extents.push(extent),
            None => output.push_copy(row.as_ref())?,
        }
    }
    Ok(output.finish())
}

/// The part of [`text_column`] that is not generic, so that it is compiled once and not for each built-in.
struct TextOutput<'a> {
    /// The argument that `extents` refer to. It becomes `None` at the first row that lies outside it.
    source: Option<&'a Strings>,
    extents: Vec<Extent>,
    copies: StringsBuilder,
}

impl<'a> TextOutput<'a> {
    fn new(args: &'a [Column]) -> TextOutput<'a> {
        let source = args.iter().find_map(|arg| if let Column::Str(strings) = arg { Some(strings) } else { None });
        let extents = Vec::with_capacity(source.map_or(0, Strings::len));
        TextOutput { source, extents, copies: StringsBuilder::default() }
    }

    fn push_copy(&mut self, row: &str) -> Result<(), Stop> {
        if let Some(source) = self.source.take() {
            let earlier_rows = source.with_extents(std::mem::take(&mut self.extents));
            earlier_rows.iter().for_each(|earlier| self.copies.push(earlier));
        }
        if self.copies.text.len() > MAX_BATCH_TEXT {
            return Err(Stop::TooLarge);
        }
        self.copies.push(row);
        Ok(())
    }

    fn finish(self) -> Column {
        Column::Str(match self.source {
            Some(source) => Strings { text: source.text.clone(), extents: self.extents.into() },
            None => self.copies.finish(),
        })
    }
}

#[inline]
fn extent_within(text: &str, piece: &str) -> Option<Extent> {
    let start = piece.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    if start < text.len() {
        Some(Extent::new(start, start + piece.len()))
    } else {
        piece.is_empty().then(Extent::default)
    }
}

impl<T: Output> Output for Result<T> {
    #[inline]
    fn into_value(self) -> Result<Value> {
        self?.into_value()
    }

    #[inline]
    fn into_column(args: &[Column], rows: impl Iterator<Item = Self>) -> Result<Column, Stop> {
        let mut failed = Vec::new();
        let successes = rows.zip(0..).filter_map(|(result, row)| result.map_err(|_| failed.push(row)).ok());
        let column = T::into_column(args, successes)?;
        unless_failed(column, failed)
    }
}

impl<T: Output> Output for Option<T> {
    #[inline]
    fn into_value(self) -> Result<Value> {
        Ok(self.map(T::into_value).transpose()?.into())
    }

    #[inline]
    fn into_column(args: &[Column], rows: impl Iterator<Item = Self>) -> Result<Column, Stop> {
        let mut lengths = Vec::with_capacity(args[0].len());
        let items = T::into_column(args, rows.inspect(|row| lengths.push(usize::from(row.is_some()))).flatten())?;
        Ok(Column::Option(Lists::packed(lengths, items)))
    }
}

impl<T: Output> Output for Vec<T> {
    fn into_value(self) -> Result<Value> {
        self.into_iter().map(T::into_value).collect()
    }

    fn into_column(args: &[Column], rows: impl Iterator<Item = Self>) -> Result<Column, Stop> {
        let mut lengths = Vec::with_capacity(args[0].len());
        let items = T::into_column(args, rows.inspect(|row| lengths.push(row.len())).flatten())?;
        Ok(Column::List(Lists::packed(lengths, items)))
    }
}
