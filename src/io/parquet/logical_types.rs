//! Removes the logical types that the `parquet` crate cannot decode from a file's schema.
//!
//! The specification tells a reader to ignore a logical type that it does not know, or that does not apply to the
//! physical type. The crate rejects the whole footer for some of those, so they are cut out of its Thrift encoding.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type as ParquetType, TypePtr};

use super::file::Source;

/// `schema` without unknown logical types and without INTERVAL, whose months the crate would drop. `None` if it has
/// neither.
pub fn remove_undecodable_types(schema: &SchemaDescriptor) -> Result<Option<SchemaDescriptor>, ParquetError> {
    fn is_undecodable(leaf: &ParquetType) -> bool {
        let info = leaf.get_basic_info();
        matches!(info.logical_type_ref(), Some(LogicalType::_Unknown { .. }))
            || info.converted_type() == ConvertedType::INTERVAL
    }
    fn rewrite(node: &TypePtr) -> Result<TypePtr, ParquetError> {
        Ok(Arc::new(match &**node {
            ParquetType::GroupType { basic_info, fields } => ParquetType::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.iter().map(rewrite).collect::<Result<_, _>>()?,
            },
            ParquetType::PrimitiveType { basic_info, physical_type, type_length, .. } if is_undecodable(node) => {
                let builder = ParquetType::primitive_type_builder(basic_info.name(), *physical_type);
                builder.with_repetition(basic_info.repetition()).with_length(*type_length).build()?
            }
            _ => return Ok(node.clone()),
        }))
    }
    if !schema.columns().iter().any(|column| is_undecodable(column.self_type())) {
        return Ok(None);
    }
    Ok(Some(SchemaDescriptor::new(rewrite(&schema.root_schema_ptr())?)))
}

/// The types of Thrift's compact protocol that are named here, and the byte that ends a struct.
const LIST: u8 = 9;
const STRUCT: u8 = 12;
const STOP: u8 = 0;

/// The file's schema without the logical types that make the crate reject it, or `None` if it has another fault.
pub fn repair_schema(source: &Source) -> Option<SchemaDescPtr> {
    const SCHEMA_FIELD: i64 = 2;
    let tail_start = source.len().checked_sub(8)?;
    let length = u32::from_le_bytes(*source.get_bytes(tail_start, 4).ok()?.first_chunk()?);
    let footer = source.get_bytes(tail_start.checked_sub(length.into())?, length as usize).ok()?;

    let (mut input, mut field_id) = (&footer[..], 0);
    loop {
        let field_type = read_field_header(&mut input, &mut field_id)?;
        if (field_id, field_type) == (SCHEMA_FIELD, LIST) {
            break;
        }
        skip_value(&mut input, field_type, 0)?;
    }
    let (element_count, _) = read_list_header(&mut input)?;
    let mut repaired = footer[..footer.len() - input.len()].to_vec();
    for _ in 0..element_count {
        repaired.extend(repair_element(&mut input)?);
    }
    repaired.push(STOP);
    ParquetMetaDataReader::decode_schema(&repaired).ok()
}

/// Reads one SchemaElement, and returns it without its logical type if the crate rejects that.
fn repair_element(input: &mut &[u8]) -> Option<Vec<u8>> {
    const PHYSICAL_TYPE_FIELD: i64 = 1;
    const LOGICAL_TYPE_FIELD: i64 = 10;
    /// Without this one, a number would lose its decimal point.
    const DECIMAL_HEADER: u8 = 5 << 4 | STRUCT;
    let (start, mut field_id) = (*input, 0);
    let (mut is_leaf, mut logical_type_offset) = (false, None);
    loop {
        let offset = start.len() - input.len();
        let field_type = read_field_header(input, &mut field_id)?;
        if field_type == STOP {
            break;
        }
        is_leaf |= field_id == PHYSICAL_TYPE_FIELD;
        if field_id == LOGICAL_TYPE_FIELD && input.first() != Some(&DECIMAL_HEADER) {
            logical_type_offset = Some(offset);
        }
        skip_value(input, field_type, 0)?;
    }
    let element = &start[..start.len() - input.len()];
    Some(match logical_type_offset {
        Some(offset) if is_leaf && !is_accepted_leaf(element) => [&element[..offset], &[STOP]].concat(),
        _ => element.into(),
    })
}

fn is_accepted_leaf(element: &[u8]) -> bool {
    /// A footer's list of two schema elements, and the first of them: a root named `r` with one child.
    const SCHEMA_START: [u8; 8] = [2 << 4 | LIST, 2 << 4 | STRUCT, 0x48, 1, b'r', 0x15, 2, STOP];
    ParquetMetaDataReader::decode_schema(&[&SCHEMA_START, element, &[STOP]].concat()).is_ok()
}

fn read_varint(input: &mut &[u8]) -> Option<u64> {
    let length = 1 + input.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(input.split_off(..length)?.iter().rfold(0, |integer, byte| integer << 7 | u64::from(byte & 0x7f)))
}

/// Returns the field's type, and updates `field_id`, which is usually encoded as a difference.
fn read_field_header(input: &mut &[u8], field_id: &mut i64) -> Option<u8> {
    let &header = input.split_off_first()?;
    match header >> 4 {
        _ if header == STOP => {}
        0 => *field_id = i64::from(read_varint(input)? as u16 >> 1),
        difference => *field_id += i64::from(difference),
    }
    Some(header & 0xf)
}

/// The item count and the item type.
fn read_list_header(input: &mut &[u8]) -> Option<(u64, u8)> {
    let &header = input.split_off_first()?;
    Some((if header >> 4 == 0xf { read_varint(input)? } else { (header >> 4).into() }, header & 0xf))
}

/// Skips a value of a type that a schema may contain.
fn skip_value(input: &mut &[u8], value_type: u8, depth: usize) -> Option<()> {
    const MAX_DEPTH: usize = 16;
    let byte_count = match value_type {
        // A Boolean field has its value in its header.
        1 | 2 => 0,
        3 => 1,
        4..=6 => return read_varint(input).map(drop),
        7 => 8,
        8 => read_varint(input)?.try_into().ok()?,
        LIST if depth < MAX_DEPTH => {
            let (count, item_type) = read_list_header(input)?;
            // A Boolean item is a byte.
            return (0..count).try_for_each(|_| skip_value(input, item_type.max(3), depth + 1));
        }
        STRUCT if depth < MAX_DEPTH => loop {
            match read_field_header(input, &mut 0)? {
                STOP => return Some(()),
                field_type => skip_value(input, field_type, depth + 1)?,
            }
        },
        _ => return None,
    };
    input.split_off(..byte_count).map(drop)
}
