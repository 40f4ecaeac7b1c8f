//! The one byte format of a batch. Shuffles, spills, disk caches, checkpoints, object files and clusters all use it.
//!
//! A column is its row count, a tag, then its data. Integers are stored as their distance from the least, in as few
//! bytes as the greatest needs, which makes most shuffles a half to a quarter of their size in memory.
//! Object files hold blocks: a change here needs a new file format version.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sending::with_sharing;
use super::stack::deeper;
use super::{Buffer, Class, Column, Extent, Lists, Strings, Value, utf8};
use crate::errors::{Error, Result};
use crate::message;

#[derive(Clone, Debug)]
pub struct Block(pub Vec<u8>);

#[derive(Serialize, Deserialize)]
enum Tag {
    Const(Value),
    Bool,
    Int,
    Double,
    /// Doubles that 32 bits hold exactly.
    Float,
    Char,
    Str,
    Record(Class, u32),
    Option,
    List,
    Boxed(Vec<Value>),
    Set,
    Map,
}

impl Block {
    pub fn encode(column: &Column) -> Result<Block> {
        let mut bytes = Vec::with_capacity(column.bytes() + 64);
        with_sharing(|| write_column(&mut bytes, column))?;
        // A copy of the exact size: shrinking in place would leave the allocator's larger block in use.
        Ok(Block(bytes.as_slice().into()))
    }

    pub fn decode(&self) -> Result<Column> {
        let mut reader = Reader { rest: &self.0 };
        with_sharing(|| reader.column())
            .filter(|_| reader.rest.is_empty())
            .ok_or_else(|| Error::new(message!("a block of stored rows is damaged")))
    }
}

fn write(out: &mut Vec<u8>, item: &impl Serialize) -> Result<()> {
    postcard::to_extend(item, out).map_err(|_| Error::new(message!("an RDD cannot be an element of another RDD")))
}

fn write_column(out: &mut Vec<u8>, column: &Column) -> Result<()> {
    let fits_32_bits = |numbers: &[f64]| numbers.iter().all(|&x| f64::from(x as f32).to_bits() == x.to_bits());
    let tag = match column {
        Column::Const(value, _) => Tag::Const(value.clone()),
        Column::Bool(_) => Tag::Bool,
        Column::Int(_) => Tag::Int,
        Column::Double(numbers) => {
            if fits_32_bits(numbers) {
                Tag::Float
            } else {
                Tag::Double
            }
        }
        Column::Char(_) => Tag::Char,
        Column::Str(_) => Tag::Str,
        Column::Record(class, fields) => Tag::Record(*class, fields.len() as u32),
        Column::Option(_) => Tag::Option,
        Column::List(_) => Tag::List,
        Column::Vectors(_) => return write_column(out, &Column::List(column.lists())),
        Column::Set(_) => Tag::Set,
        Column::Map(_) => Tag::Map,
        Column::Boxed(values) => Tag::Boxed(values.to_vec()),
    };
    write(out, &(column.len() as u32, &tag))?;
    match column {
        Column::Const(..) | Column::Boxed(_) | Column::Vectors(_) => {}
        Column::Bool(flags) => write_each(out, flags, |flag| [u8::from(flag)]),
        Column::Int(numbers) => write_ints(out, numbers),
        Column::Double(numbers) if matches!(tag, Tag::Float) => write_each(out, numbers, |x| (x as f32).to_le_bytes()),
        Column::Double(numbers) => write_each(out, numbers, f64::to_le_bytes),
        Column::Char(letters) => write_ints(out, &letters.iter().map(|&letter| letter as i64).collect::<Vec<_>>()),
        Column::Str(strings) => {
            write_lengths(out, &strings.extents);
            strings.copy_bytes(out, None);
        }
        Column::Record(_, fields) => deeper(|| fields.iter().try_for_each(|field| write_column(out, field)))?,
        Column::Option(lists) | Column::List(lists) | Column::Set(lists) | Column::Map(lists) => {
            write_lengths(out, &lists.extents);
            write_column(out, &lists.flatten())?;
        }
    }
    Ok(())
}

fn write_lengths(out: &mut Vec<u8>, extents: &[Extent]) {
    write_ints(out, &extents.iter().map(|extent| extent.len() as i64).collect::<Vec<_>>());
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn write_ints(out: &mut Vec<u8>, numbers: &[i64]) {
    let (least, greatest) = numbers.iter().fold((i64::MAX, i64::MIN), |(low, high), &n| (low.min(n), high.max(n)));
    let width = [1u8, 2, 4].into_iter().find(|width| greatest.abs_diff(least) >> (8 * width) == 0).unwrap_or(8);
    out.extend(least.to_le_bytes().into_iter().chain([width]));
    match width {
        1 => write_each(out, numbers, |n| [n.wrapping_sub(least) as u8]),
        2 => write_each(out, numbers, |n| (n.wrapping_sub(least) as u16).to_le_bytes()),
        4 => write_each(out, numbers, |n| (n.wrapping_sub(least) as u32).to_le_bytes()),
        _ => write_each(out, numbers, |n| n.wrapping_sub(least).to_le_bytes()),
    }
}

#[inline(always)]
fn write_each<T: Copy, const N: usize>(out: &mut Vec<u8>, items: &[T], bytes: impl Fn(T) -> [u8; N]) {
    let start = out.len();
    out.resize(start + N * items.len(), 0);
    out[start..].as_chunks_mut().0.iter_mut().zip(items).for_each(|(slot, &item)| *slot = bytes(item));
}

fn is_pair(column: &Column) -> bool {
    matches!(column.variant(), Column::Record(_, fields) if fields.len() == 2)
}

/// Every method gives `None` for bytes that no column encodes to.
struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn column(&mut self) -> Option<Column> {
        let (len, tag) = self.item::<(u32, Tag)>()?;
        let len = len as usize;
        let column = match tag {
            Tag::Const(value) => Column::Const(value, len),
            Tag::Boxed(values) => Column::Boxed(values.into()),
            Tag::Bool => Column::Bool(self.each(len, |[byte]| byte != 0)?),
            Tag::Int => Column::Int(self.ints(len)?),
            Tag::Double => Column::Double(self.each(len, f64::from_le_bytes)?),
            Tag::Float => Column::Double(self.each(len, |bytes| f32::from_le_bytes(bytes).into())?),
            Tag::Char => {
                Column::Char(self.ints(len)?.iter().map(|&code| char::from_u32(code as u32)).collect::<Option<_>>()?)
            }
            Tag::Str => Column::Str(self.strings(len)?),
            Tag::Record(_, 0) => return None,
            Tag::Record(class, arity) => {
                let fields = (0..arity).map(|_| deeper(|| self.column()).filter(|field| field.len() == len));
                Column::Record(class, fields.collect::<Option<_>>()?)
            }
            Tag::Option => Column::Option(self.lists(len)?),
            Tag::List => Column::List(self.lists(len)?),
            Tag::Set => Column::Set(self.lists(len)?),
            Tag::Map => Column::Map(self.lists(len).filter(|pairs| pairs.items.is_empty() || is_pair(&pairs.items))?),
        };
        (column.len() == len).then_some(column)
    }

    fn item<T: DeserializeOwned>(&mut self) -> Option<T> {
        let (item, rest) = postcard::take_from_bytes(self.rest).ok()?;
        self.rest = rest;
        Some(item)
    }

    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    #[inline]
    fn each<T, const N: usize>(&mut self, len: usize, read: impl Fn([u8; N]) -> T) -> Option<Buffer<T>> {
        Some(self.bytes(N * len)?.as_chunks().0.iter().map(|&bytes| read(bytes)).collect())
    }

    fn ints(&mut self, len: usize) -> Option<Buffer<i64>> {
        let least = i64::from_le_bytes(self.bytes(8)?.try_into().ok()?);
        match self.bytes(1)? {
            [1] => self.each(len, |[byte]| least.wrapping_add(byte.into())),
            [2] => self.each(len, |bytes| least.wrapping_add(u16::from_le_bytes(bytes).into())),
            [4] => self.each(len, |bytes| least.wrapping_add(u32::from_le_bytes(bytes).into())),
            [8] => self.each(len, |bytes| least.wrapping_add(i64::from_le_bytes(bytes))),
            _ => None,
        }
    }

    /// With the total of their lengths.
    fn extents(&mut self, len: usize) -> Option<(Buffer<Extent>, usize)> {
        let lengths = self.ints(len)?;
        let total = lengths.iter().try_fold(0u32, |total, &length| total.checked_add(length.try_into().ok()?))?;
        Some((Extent::packed(lengths.iter().map(|&length| length as usize)), total as usize))
    }

    fn strings(&mut self, len: usize) -> Option<Strings> {
        let (extents, total) = self.extents(len)?;
        let text = utf8(self.bytes(total)?.to_vec()).ok()?;
        let whole = text.is_ascii() || extents.iter().all(|extent| text.is_char_boundary(extent.start as usize));
        whole.then(|| Strings { text: Arc::new(text), extents })
    }

    fn lists(&mut self, len: usize) -> Option<Lists> {
        let (extents, total) = self.extents(len)?;
        Some(Lists::new(extents, deeper(|| self.column()).filter(|items| items.len() == total)?))
    }
}
