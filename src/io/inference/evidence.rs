//! What the cells of a column have shown. The evidence of a column is the merge of that of its cells.

use serde::{Deserialize, Serialize};

use super::numbers::{DecimalMark, NumberTypes};

/// A property that at least one cell has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Empty,
    /// `NA` and the like: null among numbers, and text among text.
    MissingWord,
    /// A value among Doubles, and null among dates and Booleans.
    Nan,
    Infinity,
    Boolean,
    /// Text that is no value of another type.
    Word,
    /// `#DIV/0!` and the like.
    SpreadsheetError,
    UncomputedFormula,

    /// A number that is not followed by a unit.
    Number,
    /// A number that its file stores as a number.
    NativeNumber,
    /// A number that its file stores as text.
    QuotedNumber,
    /// With thousands separators, a decimal comma, a plus sign or non-ASCII characters.
    FormattedNumber,
    Negative,
    /// A number with other characters than digits and a plus sign.
    NonDigit,
    LeadingZero,
    /// A plus sign before as many digits as a phone number has.
    PhoneNumber,
    /// Groups of digits between ASCII spaces.
    SpacedDigits,
    /// With a currency symbol, in parentheses, or with a trailing minus sign.
    Accounting,
    /// `12 kg`, `5%`.
    Unit,
    /// Valid only with a decimal point.
    RequiresPoint,
    /// Valid only with a decimal comma.
    RequiresComma,
    /// The same, and unlike a list such as `1,3`.
    ClearDecimalComma,
    /// `1.234`, whose value depends on the decimal mark.
    AmbiguousPoint,
    /// `1,234`.
    AmbiguousComma,

    Date,
    NonIsoDate,
    /// `Jan 2024`.
    MonthAndYear,
    /// `15 März 2024`.
    LocalizedDate,
    /// `2024-01-15 10:00 CET`, `Mon Jan 15 10:00:00 2024`.
    PatternedTimestamp,
    DateWithTime,
    DateWithOffset,
    DateWithoutOffset,
    RequiresDayFirst,
    RequiresMonthFirst,
    /// `01/02/2024`.
    AmbiguousOrder,
    ShortYear,
    /// A two-digit year that is plausible in both centuries.
    AmbiguousCentury,
    /// A date that is not valid as `yy/mm/dd`.
    ExcludesYearFirst,

    /// `9:30`.
    TwoPartClock,
    /// `9:30:00`.
    ThreePartClock,
    /// A clock that is not zero-padded 24-hour text.
    UnpaddedClock,
    /// A clock that is negative, or has over two digits of hours.
    LongDuration,
}

/// The kinds of cell that are counted, to find what a column mostly holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Number,
    Date,
    Clock,
    Other,
}

/// The minimum and maximum of some values.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds(u8, u8);

impl Bounds {
    const EMPTY: Bounds = Bounds(u8::MAX, 0);

    pub fn from_value(value: usize) -> Bounds {
        let value = value.min(u8::MAX.into()) as u8;
        Bounds(value, value)
    }

    fn merge(self, other: Bounds) -> Bounds {
        Bounds(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn get_span(self) -> u8 {
        self.1.saturating_sub(self.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// A bit for each [`Feature`].
    features: u64,
    /// The cell count of each [`Category`].
    counts: [u32; 4],
    /// For each [`DecimalMark`], the types that hold every number that is valid with it.
    pub number_types: [NumberTypes; 2],
    /// The byte lengths of the numbers.
    pub widths: Bounds,
    /// The first and the last field of dates with a two-digit year.
    pub leading_fields: Bounds,
    pub short_years: Bounds,
}

impl Default for Evidence {
    fn default() -> Evidence {
        Evidence {
            features: 0,
            counts: [0; 4],
            number_types: [NumberTypes::ALL; 2],
            widths: Bounds::EMPTY,
            leading_fields: Bounds::EMPTY,
            short_years: Bounds::EMPTY,
        }
    }
}

impl Evidence {
    /// The evidence of one cell.
    pub fn from_category(category: Category) -> Evidence {
        let mut evidence = Evidence::default();
        evidence.count_cell(category);
        evidence
    }

    #[inline]
    pub fn count_cell(&mut self, category: Category) {
        self.counts[category as usize] += 1;
    }

    pub fn with(self, feature: Feature) -> Evidence {
        self.with_if(true, feature)
    }

    pub fn with_if(self, condition: bool, feature: Feature) -> Evidence {
        Evidence { features: self.features | u64::from(condition) << feature as u8, ..self }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features >> feature as u8 & 1 == 1
    }

    pub fn find_feature(&self, candidates: &[Feature]) -> Option<Feature> {
        candidates.iter().copied().find(|&feature| self.has(feature))
    }

    pub fn has_features_beyond(&self, other: &Evidence) -> bool {
        self.features & !other.features != 0
    }

    pub fn get_count(&self, category: Category) -> u32 {
        self.counts[category as usize]
    }

    /// The number of cells that are neither null nor a spreadsheet error.
    pub fn get_value_count(&self) -> u32 {
        self.counts.iter().sum()
    }

    pub fn get_number_types(&self, mark: DecimalMark) -> NumberTypes {
        self.number_types[mark as usize]
    }

    /// The category of more than half the values.
    pub fn find_majority(&self) -> Option<Category> {
        [Category::Number, Category::Date, Category::Clock, Category::Other]
            .into_iter()
            .find(|&category| self.get_count(category) > self.get_value_count() / 2)
    }

    pub fn merge(self, other: Evidence) -> Evidence {
        Evidence {
            features: self.features | other.features,
            counts: std::array::from_fn(|index| self.counts[index] + other.counts[index]),
            number_types: std::array::from_fn(|index| self.number_types[index].intersect(other.number_types[index])),
            widths: self.widths.merge(other.widths),
            leading_fields: self.leading_fields.merge(other.leading_fields),
            short_years: self.short_years.merge(other.short_years),
        }
    }
}
