//! What a file's values mean beyond the Arrow types that they are decoded as: time zones, durations, Variants...

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::schema::types::{SchemaDescriptor, Type as ParquetType};

use super::decimals::read_value_scales;
use super::schema::choose_decoded_type;
use super::temporal::get_unit_scale;
use super::writer_metadata::{Calendar, DeclaredType, WriterMetadata};

/// A tree with the shape of a column's Arrow type.
#[derive(Clone, Debug)]
pub enum Annotation {
    None,
    /// One for each field of a struct, or one for the items of a list or the entries of a map.
    Children(Vec<Annotation>),
    Uuid,
    Variant,
    /// Twelve bytes: months, days and milliseconds.
    Interval,
    /// A count of `10^-scale` seconds.
    Duration {
        scale: i8,
    },
    /// A date in the hybrid Julian and Gregorian calendar.
    LegacyDate,
    /// A timestamp in UTC, to be read as the local time in `zone`.
    Instant {
        zone: String,
        calendar: Calendar,
    },
    /// A decimal whose values had at most `value_scale` fraction digits when rdd saved them.
    PaddedDecimal {
        value_scale: i8,
    },
}

impl Annotation {
    pub fn get_child(&self, index: usize) -> &Annotation {
        if let Annotation::Children(children) = self { &children[index] } else { &Annotation::None }
    }
}

pub const UTC: &str = "UTC";

/// The Arrow schema to decode a file with, and what its values mean.
pub struct AnnotatedSchema {
    pub decoded: SchemaRef,
    /// One for each top-level column.
    pub annotations: Vec<Annotation>,
    /// The path and time zone of each leaf column of instants.
    pub zones: Vec<(String, String)>,
}

/// `stored` is the file's schema with all its logical types. `zone` overrides the file's time zones.
pub fn annotate_schema(footer: &ArrowReaderMetadata, stored: &SchemaDescriptor, zone: Option<&str>) -> AnnotatedSchema {
    let file_metadata = footer.metadata().file_metadata();
    let writer = WriterMetadata::parse(file_metadata);
    let mut annotator = Annotator {
        footer,
        stored,
        writer: &writer,
        zone,
        is_in_variant: Vec::new(),
        value_scales: read_value_scales(file_metadata).into_iter(),
        next_leaf: 0,
        zones: Vec::new(),
    };
    mark_variant_leaves(stored.root_schema(), false, &mut annotator.is_in_variant);

    let annotate_column =
        |(index, field): (usize, &FieldRef)| annotator.annotate_field(field, writer.get_column(index, field.name()));
    let (fields, annotations): (Vec<_>, _) = footer.schema().fields().iter().enumerate().map(annotate_column).unzip();
    AnnotatedSchema { decoded: Arc::new(Schema::new(fields)), annotations, zones: annotator.zones }
}

/// Appends, for each leaf under `node`, whether its parent is a Variant group.
fn mark_variant_leaves(node: &ParquetType, is_parent_variant: bool, marks: &mut Vec<bool>) {
    let ParquetType::GroupType { basic_info, fields } = node else { return marks.push(is_parent_variant) };
    let is_variant = matches!(basic_info.logical_type_ref(), Some(LogicalType::Variant { .. }));
    fields.iter().for_each(|field| mark_variant_leaves(field, is_variant, marks));
}

/// Visits the Arrow fields depth first, which is the order of the leaf columns.
struct Annotator<'a> {
    footer: &'a ArrowReaderMetadata,
    stored: &'a SchemaDescriptor,
    writer: &'a WriterMetadata,
    zone: Option<&'a str>,
    is_in_variant: Vec<bool>,
    value_scales: std::vec::IntoIter<i8>,
    next_leaf: usize,
    zones: Vec<(String, String)>,
}

impl Annotator<'_> {
    fn annotate_field(&mut self, field: &FieldRef, declared: DeclaredType) -> (FieldRef, Annotation) {
        let (data_type, annotation) = match field.data_type() {
            DataType::Struct(fields) => self.annotate_struct(fields, declared),
            DataType::List(item) => {
                let (item, annotation) = self.annotate_field(item, declared.get_item());
                (DataType::List(item), Annotation::Children(vec![annotation]))
            }
            DataType::Map(entries, is_sorted) if let DataType::Struct(fields) = entries.data_type() => {
                let annotate_side = |(field, declared)| self.annotate_field(field, declared);
                let (fields, sides): (Vec<_>, _) = fields.iter().zip(declared.get_entry()).map(annotate_side).unzip();
                let entries = Field::clone(entries).with_data_type(DataType::Struct(fields.into()));
                (DataType::Map(entries.into(), *is_sorted), Annotation::Children(vec![Annotation::Children(sides)]))
            }
            stored => {
                let leaf = self.next_leaf;
                self.next_leaf += 1;
                let decoded = declared.get_temporal_type(stored);
                let decoded = decoded.unwrap_or_else(|| choose_decoded_type(stored, self.footer, leaf));
                let annotation = self.annotate_leaf(leaf, &decoded, declared);
                (decoded, annotation)
            }
        };
        (Arc::new(Field::clone(field).with_data_type(data_type)), annotation)
    }

    fn annotate_struct(&mut self, fields: &[FieldRef], declared: DeclaredType) -> (DataType, Annotation) {
        let mut is_variant = declared.is_variant();
        let annotate_child = |(index, field): (usize, &FieldRef)| {
            is_variant |= !field.data_type().is_nested() && self.is_in_variant[self.next_leaf];
            self.annotate_field(field, declared.get_field(index, field.name()))
        };
        let (fields, children): (Vec<_>, _) = fields.iter().enumerate().map(annotate_child).unzip();
        (DataType::Struct(fields.into()), if is_variant { Annotation::Variant } else { Annotation::Children(children) })
    }

    fn annotate_leaf(&mut self, leaf: usize, decoded: &DataType, declared: DeclaredType) -> Annotation {
        let column = self.stored.column(leaf);
        let is_int96 = column.physical_type() == Physical::INT96;
        match decoded {
            _ if column.converted_type() == ConvertedType::INTERVAL && column.type_length() == 12 => {
                Annotation::Interval
            }
            _ if matches!(column.logical_type_ref(), Some(LogicalType::Uuid)) => Annotation::Uuid,
            _ if let Some(unit) = declared.get_duration_unit(decoded) => {
                Annotation::Duration { scale: get_unit_scale(unit) }
            }
            _ if decoded.is_decimal() => self
                .value_scales
                .next()
                .map_or(Annotation::None, |value_scale| Annotation::PaddedDecimal { value_scale }),
            DataType::Date32 if self.writer.get_calendar(false) != Calendar::Gregorian => Annotation::LegacyDate,
            DataType::Timestamp(_, utc) if utc.is_some() || is_int96 && !declared.is_local_time() => {
                let zone = normalize_zone(self.zone.or(declared.get_zone()).unwrap_or(UTC)).to_owned();
                self.zones.push((column.path().string(), zone.clone()));
                let calendar = match self.writer.get_calendar(is_int96) {
                    Calendar::Legacy { zone: None } => Calendar::Legacy { zone: self.zone.map(String::from) },
                    calendar => calendar,
                };
                Annotation::Instant { zone, calendar }
            }
            _ => Annotation::None,
        }
    }
}

fn normalize_zone(zone: &str) -> &str {
    let is_utc = [UTC, "Etc/UTC", "GMT", "Z", "+00:00"].iter().any(|alias| alias.eq_ignore_ascii_case(zone));
    if is_utc { UTC } else { zone }
}
