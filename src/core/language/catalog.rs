//! The languages that there are, and which of them is being spoken.

use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use polib::catalog::Catalog;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/language/catalogs");
/// A file is parsed when its first message is wanted, so a run that says nothing pays nothing.
static PARSED: LazyLock<Vec<OnceLock<Catalog>>> = LazyLock::new(|| FILES.files().map(|_| OnceLock::new()).collect());

thread_local! {
    static SPOKEN: Cell<Language> = const { Cell::new(Language::ENGLISH) };
}

/// A place among the catalogs. English has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Language(Option<usize>);

impl Language {
    pub const ENGLISH: Language = Language(None);

    pub fn all() -> impl Iterator<Item = Language> {
        [Language::ENGLISH].into_iter().chain((0..FILES.files().count()).map(|place| Language(Some(place))))
    }

    /// Of a tag such as `zh`, `zh-CN` or `zh_CN.UTF-8`.
    pub fn of_tag(tag: &str) -> Option<Language> {
        let code = tag.split(['-', '_', '.']).next()?;
        Language::all().find(|language| language.code().eq_ignore_ascii_case(code))
    }

    /// The name of its file.
    pub fn code(self) -> &'static str {
        self.0.and_then(|place| FILES.files().nth(place)?.path().file_stem()?.to_str()).unwrap_or("en")
    }

    /// From now on, this thread draws its messages in this language. Tasks draw none: theirs go to the driver as data.
    pub fn speak(self) {
        SPOKEN.set(self);
    }

    pub fn spoken() -> Language {
        SPOKEN.get()
    }

    fn catalog(self) -> Option<&'static Catalog> {
        let (file, parsed) = FILES.files().zip(PARSED.iter()).nth(self.0?)?;
        let parse = || polib::po_file::parse_from_reader(file.contents()).expect("a test reads each catalog");
        Some(parsed.get_or_init(parse))
    }

    /// Text that the catalog lacks stays as it is.
    pub fn translated(self, english: &str) -> &str {
        let found = self.catalog().and_then(|catalog| catalog.find_message(None, english, None)?.msgstr().ok());
        found.filter(|text| !text.is_empty()).unwrap_or(english)
    }

    /// The plural form for `count`. A catalog has either one form for all counts, or a singular and a plural.
    pub(super) fn for_count<'a>(self, count: u64, singular: &'a str, plural: &'a str) -> &'a str {
        let forms =
            self.catalog().and_then(|catalog| catalog.find_message(None, singular, Some(plural))?.msgstr_plural().ok());
        let translation = forms.and_then(|forms| if count == 1 { forms.first() } else { forms.last() });
        translation.filter(|text| !text.is_empty()).map_or(if count == 1 { singular } else { plural }, String::as_str)
    }
}
