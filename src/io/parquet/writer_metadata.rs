//! What Arrow, pandas and Spark record in a footer's key-value metadata, because Parquet's own types cannot express it.
//!
//! A tool that rewrites a file may keep stale metadata. So columns are found by name, a declared type applies only if
//! the stored type can represent it, and metadata that cannot be parsed is ignored.

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parquet::arrow::ARROW_SCHEMA_META_KEY;
use parquet::file::metadata::FileMetaData;
use serde_json::Value as Json;

pub fn find_value<'a>(metadata: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == key)?;
    Some(entry.value.as_deref().unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Calendar {
    Gregorian,
    /// That of `java.util`, which is Julian before October 1582. `zone` is the writer's time zone, if it is known.
    Legacy {
        zone: Option<String>,
    },
}

pub struct WriterMetadata {
    arrow_schema: Option<Schema>,
    spark_schema: Json,
    pandas_schema: Json,
    calendar: Calendar,
    int96_calendar: Calendar,
}

impl WriterMetadata {
    pub fn parse(metadata: &FileMetaData) -> WriterMetadata {
        let parse_json =
            |key| find_value(metadata, key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or(Json::Null);
        let parse_arrow =
            |text| arrow_ipc::convert::try_schema_from_ipc_buffer(&BASE64_STANDARD.decode(text).ok()?).ok();
        let spark_schema = parse_json("org.apache.spark.sql.parquet.row.metadata");

        // The oldest releases of Spark record their schema, but not their version.
        let spark_version = match find_value(metadata, "org.apache.spark.version") {
            Some(version) => version.split('.').take(2).map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>(),
            None => spark_schema.is_object().then(Vec::new),
        };
        let find_calendar = |legacy_key, first_gregorian_version: [u32; 2]| {
            let is_old = spark_version.as_ref().is_some_and(|version| version[..] < first_gregorian_version[..]);
            if is_old || find_value(metadata, legacy_key).is_some() {
                Calendar::Legacy { zone: find_value(metadata, "org.apache.spark.timeZone").map(String::from) }
            } else {
                Calendar::Gregorian
            }
        };
        WriterMetadata {
            arrow_schema: find_value(metadata, ARROW_SCHEMA_META_KEY).and_then(parse_arrow),
            pandas_schema: parse_json("pandas"),
            calendar: find_calendar("org.apache.spark.legacyDateTime", [3, 0]),
            int96_calendar: find_calendar("org.apache.spark.legacyINT96", [3, 1]),
            spark_schema,
        }
    }

    pub fn get_calendar(&self, is_int96: bool) -> Calendar {
        if is_int96 { &self.int96_calendar } else { &self.calendar }.clone()
    }

    pub fn get_column(&self, index: usize, name: &str) -> DeclaredType<'_> {
        let arrow = self.arrow_schema.as_ref().and_then(|schema| find_arrow_field(schema.fields(), index, name));
        let pandas = match self.arrow_schema {
            None => find_json_entry(&self.pandas_schema["columns"], index, ("field_name", name)),
            Some(_) => &Json::Null,
        };
        DeclaredType { pandas, ..DeclaredType::new(arrow, find_spark_field(&self.spark_schema, index, name)) }
    }
}

/// Tries `expected_index` first, so that matching the fields of a wide schema takes linear time.
fn find_entry<T>(entries: &[T], expected_index: usize, is_match: impl Fn(&&T) -> bool) -> Option<&T> {
    entries.get(expected_index).filter(&is_match).or_else(|| entries.iter().find(is_match))
}

fn find_arrow_field<'a>(fields: &'a [FieldRef], index: usize, name: &str) -> Option<&'a DataType> {
    Some(find_entry(fields, index, |field| field.name() == name)?.data_type())
}

fn find_json_entry<'a>(entries: &'a Json, index: usize, (key, name): (&str, &str)) -> &'a Json {
    let entry = entries.as_array().and_then(|entries| find_entry(entries, index, |entry| entry[key] == name));
    entry.unwrap_or(&Json::Null)
}

fn find_spark_field<'a>(struct_type: &'a Json, index: usize, name: &str) -> &'a Json {
    &find_json_entry(&struct_type["fields"], index, ("name", name))["type"]
}

/// The type of one field, as each kind of writer declares it. An absent declaration is `None` or JSON's null.
#[derive(Clone, Copy)]
pub struct DeclaredType<'a> {
    arrow: Option<&'a DataType>,
    spark: &'a Json,
    /// Only for a top-level column of a file with no Arrow schema, as fastparquet writes.
    pandas: &'a Json,
}

impl<'a> DeclaredType<'a> {
    fn new(arrow: Option<&'a DataType>, spark: &'a Json) -> DeclaredType<'a> {
        let arrow = if let Some(DataType::Dictionary(_, values)) = arrow { Some(&**values) } else { arrow };
        DeclaredType { arrow, spark, pandas: &Json::Null }
    }

    pub fn get_field(self, index: usize, name: &str) -> DeclaredType<'a> {
        let fields = if let Some(DataType::Struct(fields)) = self.arrow { &fields[..] } else { &[] };
        DeclaredType::new(find_arrow_field(fields, index, name), find_spark_field(self.spark, index, name))
    }

    pub fn get_item(self) -> DeclaredType<'a> {
        use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView};
        let item = match self.arrow {
            Some(List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _)) => {
                Some(item.data_type())
            }
            _ => None,
        };
        DeclaredType::new(item, &self.spark["elementType"])
    }

    /// The types of a map's keys and values.
    pub fn get_entry(self) -> [DeclaredType<'a>; 2] {
        let fields = match self.arrow {
            Some(DataType::Map(entries, _)) if let DataType::Struct(fields) = entries.data_type() => &fields[..],
            _ => &[],
        };
        [(0, "keyType"), (1, "valueType")]
            .map(|(index, key)| DeclaredType::new(fields.get(index).map(|field| field.data_type()), &self.spark[key]))
    }

    /// Spark 4.0 writes a Variant without Parquet's annotation.
    pub fn is_variant(self) -> bool {
        self.spark == "variant"
    }

    pub fn is_local_time(self) -> bool {
        matches!(self.arrow, Some(DataType::Timestamp(_, None)))
    }

    pub fn get_zone(self) -> Option<&'a str> {
        match self.arrow {
            Some(DataType::Timestamp(_, zone)) => zone.as_deref(),
            _ => self.pandas["metadata"]["timezone"].as_str(),
        }
    }

    /// The Arrow type of dates or times that are stored as plain integers, because Parquet lacks their unit.
    pub fn get_temporal_type(self, stored: &DataType) -> Option<DataType> {
        match (stored, self.arrow?) {
            (DataType::Int64, declared @ (DataType::Timestamp(TimeUnit::Second, _) | DataType::Date64))
            | (DataType::Int32, declared @ DataType::Time32(TimeUnit::Second)) => Some(declared.clone()),
            _ => None,
        }
    }

    pub fn get_duration_unit(self, stored: &DataType) -> Option<TimeUnit> {
        let has_prefix = |text: &Json, prefix| text.as_str().is_some_and(|text| text.starts_with(prefix));
        match (stored, self.arrow) {
            (DataType::Int64, Some(DataType::Duration(unit))) => Some(*unit),
            // An interval of years and months is an INT32.
            (DataType::Int64, _) if has_prefix(self.spark, "interval ") => Some(TimeUnit::Microsecond),
            (DataType::Time64(unit), _) if has_prefix(&self.pandas["numpy_type"], "timedelta") => Some(*unit),
            _ => None,
        }
    }
}
