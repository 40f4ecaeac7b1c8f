//! A column's evidence, with the cells that error messages quote.

use hashbrown::HashMap;

use super::classify::{Origin, classify};
use super::decision::{Cause, ColumnRule, Context, Decision};
use super::evidence::{Category, Evidence, Feature};
use super::plain::{PlainCell, PlainNumber, ShapeSet};
use super::reason::{ColumnPath, TextReason};
use rdd_core::data::{Flavour, TextKind, Type};

/// The maximum length of a list that an error suggests for the `na` option.
pub const MAX_OUTLIERS: usize = 5;

#[derive(Clone, Default)]
pub struct Profile {
    pub(super) evidence: Evidence,
    /// The first cell with each feature, and that cell's evidence.
    examples: Vec<(Evidence, String)>,
    /// The first distinct cells that are words, errors or have units: at most one more than [`MAX_OUTLIERS`].
    pub(super) outliers: Vec<String>,
    /// The numbers that could be versions or section numbers.
    versions: Vec<Version>,
    /// Whether a number that is stored as text cannot be one of those.
    has_non_version: bool,
    /// How many of the latest cells were words.
    word_run: usize,
    shapes: ShapeSet,
}

/// An unsigned number with up to three digits after its point, as written.
#[derive(Clone, Copy)]
struct Version {
    thousandths: u32,
    scale: u8,
}

impl Version {
    fn from_number(PlainNumber { is_negative, whole_length, scale, unscaled, .. }: PlainNumber) -> Option<Version> {
        (!is_negative && whole_length <= 6 && scale <= 3)
            .then(|| Version { thousandths: unscaled as u32 * [1000, 100, 10, 1][scale], scale: scale as u8 })
    }

    /// Whether its fraction ends in a zero.
    fn is_padded(self) -> bool {
        self.thousandths.is_multiple_of([10_000, 1000, 100, 10][usize::from(self.scale)])
    }

    fn format(self) -> String {
        format!("{:.*}", usize::from(self.scale), f64::from(self.thousandths) / 1000.0)
    }
}

impl Profile {
    pub fn add_cell(&mut self, cell: &str, origin: Origin) {
        let plain = PlainCell::parse(cell);
        match plain {
            Some(plain) if !self.shapes.insert(plain, origin) => {
                self.evidence.count_cell(plain.get_category());
                self.word_run = 0;
            }
            None if self.skips_word() && !cell.is_empty() => {
                self.evidence.count_cell(Category::Other);
                self.word_run += 1;
            }
            _ => self.add_classified(cell, origin, plain.is_some()),
        }
        if let Some(PlainCell::Number(number)) = plain {
            self.add_version(Some(number), origin);
        }
    }

    /// A run of words is only sampled, which saves most of the time that a text column would take.
    fn skips_word(&self) -> bool {
        const SAMPLING_INTERVAL: usize = 16;
        self.word_run > SAMPLING_INTERVAL && !self.word_run.is_multiple_of(SAMPLING_INTERVAL)
    }

    fn add_classified(&mut self, cell: &str, origin: Origin, is_plain: bool) {
        let evidence = classify(cell, origin);
        if !cell.is_empty() {
            self.word_run = if evidence.has(Feature::Word) { self.word_run + 1 } else { 0 };
        }
        if evidence.has_features_beyond(&self.evidence) {
            self.examples.push((evidence, cell.into()));
        }
        self.evidence = self.evidence.merge(evidence);

        if evidence.has(Feature::Number) && !is_plain {
            self.add_version(PlainNumber::parse(cell.trim().as_bytes()), origin);
        } else if evidence.find_feature(&[Feature::Word, Feature::SpreadsheetError, Feature::Unit]).is_some() {
            self.add_outlier(cell.trim());
        }
    }

    /// `number` is `None` for a number that is not plain.
    #[inline]
    fn add_version(&mut self, number: Option<PlainNumber>, origin: Origin) {
        if origin == Origin::Native || self.has_non_version {
            return;
        }
        match number.and_then(Version::from_number) {
            Some(version) if version.thousandths % 1000 != 0 => self.versions.push(version),
            Some(_) => {}
            None => self.has_non_version = true,
        }
    }

    fn add_outlier(&mut self, cell: &str) {
        if self.outliers.len() <= MAX_OUTLIERS && !self.outliers.iter().any(|outlier| outlier == cell) {
            self.outliers.push(cell.into());
        }
    }

    /// `other` has the cells that come later.
    pub fn merge(mut self, other: Profile) -> Profile {
        let known = self.evidence;
        self.examples.extend(other.examples.into_iter().filter(|(evidence, _)| evidence.has_features_beyond(&known)));
        self.evidence = known.merge(other.evidence);
        other.outliers.iter().for_each(|cell| self.add_outlier(cell));
        self.versions.extend(other.versions);
        self.has_non_version |= other.has_non_version;
        self
    }

    /// The first cell with `feature`, or an empty string.
    pub(super) fn get_example(&self, feature: Feature) -> &str {
        self.examples.iter().find(|(evidence, _)| evidence.has(feature)).map_or("", |(_, cell)| cell)
    }

    /// Two cells such as `1.1` and `1.10`, which would become one Double.
    pub(super) fn find_merged_spellings(&self) -> Option<[String; 2]> {
        let first = self.versions.first().filter(|_| !self.has_non_version)?;
        self.versions.iter().find(|version| version.scale != first.scale)?;
        self.versions.iter().find(|version| version.is_padded())?;
        let padded: HashMap<u32, Version> =
            self.versions.iter().filter(|version| version.is_padded()).map(|&own| (own.thousandths, own)).collect();
        self.versions.iter().find_map(|&version| {
            let other = padded.get(&version.thousandths).filter(|other| other.scale != version.scale)?;
            Some([version, *other].map(Version::format))
        })
    }

    /// Whether a JSON field with these strings and numbers is better read as cells than as Json values.
    pub fn is_mostly_values(&self) -> bool {
        matches!(self.evidence.find_majority(), Some(Category::Number | Category::Date))
    }

    pub(super) fn is_mostly_numbers(&self) -> bool {
        self.evidence.find_majority() == Some(Category::Number)
    }

    /// Whether a JSON field with these cells needs conversion before it is read as `ty`.
    pub fn needs_conversion(&self, ty: &Type) -> bool {
        use Feature::{Empty, MissingWord, Nan, NativeNumber, NonIsoDate, UnpaddedClock};
        let has_any = |features| self.evidence.find_feature(features).is_some();
        match ty.content() {
            content if content.is_date_or_time() => has_any(&[NonIsoDate, MissingWord, Nan, Empty]),
            content => content.is_number() || has_any(&[NativeNumber, UnpaddedClock]),
        }
    }

    /// The column's type, and the rule that its cells are read by. The index in a [`Flavour::InferredText`] is that of
    /// the reason which this adds to `reasons`.
    pub fn infer_type(
        &self,
        path: &ColumnPath,
        context: &Context,
        reasons: &mut Vec<TextReason>,
    ) -> (Type, ColumnRule) {
        let mut decision = Decision::new(&self.evidence, context);
        if decision.cause.is_none() && decision.content.is_number() && self.find_merged_spellings().is_some() {
            decision.cause = Some(Cause::MergedSpellings);
        }
        let mut content = decision.get_content_type();
        // No option can name the cells of a file whose records are not objects.
        if let Some(cause) = decision.cause.filter(|_| !path.fields.is_empty()) {
            content.flavour = Flavour::InferredText(self.get_text_kind(cause), reasons.len() as u32);
            reasons.push(TextReason::new(self, &decision, path, context));
        }
        let rule = ColumnRule::new(self.evidence, context, decision.notation);
        (self.evidence.add_nulls(content), rule)
    }

    fn get_text_kind(&self, cause: Cause) -> TextKind {
        let evidence = &self.evidence;
        let is_fixed_width = evidence.widths.get_span() == 0
            && evidence.find_feature(&[Feature::MissingWord, Feature::Nan, Feature::Infinity]).is_none();
        match cause {
            Cause::TimeOfDay => TextKind::TimeOfDay,
            Cause::Identifier(Feature::SpacedDigits) if is_fixed_width => TextKind::FixedWidth,
            Cause::Identifier(_) | Cause::StoredAsText if is_fixed_width && !evidence.has(Feature::NonDigit) => {
                TextKind::FixedWidth
            }
            _ if evidence.has(Feature::NonIsoDate) => TextKind::NonIsoDate,
            _ => TextKind::Unordered,
        }
    }
}
