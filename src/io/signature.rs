//! Telling from its first bytes that a file is not text, so that it is never read as lines.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use file_format::{FileFormat, Kind};

use super::io_error;
use rdd_core::errors::Result;
use rdd_core::message;

/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 1024;

/// `encoding` is the one that the script named.
pub fn check_is_text(name: &str, head: &[u8], encoding: Option<&'static Encoding>) -> Result<()> {
    if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
        return Err(io_error(message!("{name} is UTF-32 text, which rdd does not read", name))
            .help(message!("save it as UTF-8")));
    }
    // Text may start with the letters of a signature, but has none of these control characters.
    let is_binary = head.iter().any(|byte| matches!(byte, 0..=8 | 14..=25));
    if !is_binary || Encoding::for_bom(head).is_some() || [Some(UTF_16LE), Some(UTF_16BE)].contains(&encoding) {
        return Ok(());
    }

    if let Some(label) = utf16_label(head) {
        // Whoever names an encoding knows about the NULs.
        if encoding.is_some() {
            return Ok(());
        }
        return Err(io_error(message!("{name} looks like UTF-16 text with no byte-order mark", name))
            .help(message!("pass `encoding = \"{label}\"`; or if its NULs are meant, `encoding = \"utf-8\"`", label)));
    }
    refuse_known_format(name, head)
}

/// In UTF-16, the high byte of a letter of any alphabet is small, and that of ASCII is 0.
fn utf16_label(head: &[u8]) -> Option<&'static str> {
    let units = head.as_chunks::<2>().0;
    let is_high_byte = |side: usize| {
        let small = units.iter().filter(|unit| unit[side] <= 8).count();
        let has_ascii = units.iter().any(|unit| unit[side] == 0);
        let has_nul = units.contains(&[0, 0]);
        units.len() > 1 && 2 * small > units.len() && has_ascii && !has_nul
    };
    [(1, "utf-16le"), (0, "utf-16be")].into_iter().find(|&(side, _)| is_high_byte(side)).map(|(_, label)| label)
}

fn refuse_known_format(name: &str, head: &[u8]) -> Result<()> {
    let format = FileFormat::from_bytes(head);
    let has_workbook_name = [".xlsx", ".xlsm", ".xls", ".ods"].iter().any(|end| name.to_lowercase().ends_with(end));
    let (what, help) = match (format.kind(), format) {
        // Workbooks are files of these two kinds, with their own extensions.
        (_, FileFormat::Zip | FileFormat::CompoundFileBinary) if has_workbook_name => {
            (message!("a workbook"), message!("read it with `tableFile`; if it is not .xlsx, save it as that first"))
        }
        (_, FileFormat::Zip) => {
            (message!("an archive"), message!("unpack it first; or if it is a workbook, save its sheet as CSV"))
        }
        (Kind::Archive, _) => (message!("an archive of files"), message!("unpack it first")),
        (Kind::Compressed, _) => (
            message!("compressed"),
            message!("unpack it first; or if it is gzip, bzip2 or zstd data, end its name in .gz, .bz2 or .zst"),
        ),
        (_, FileFormat::ArbitraryBinaryData | FileFormat::Empty) => return Ok(()),
        _ if is_text_but_for_controls(head) => return Ok(()),
        (_, FileFormat::ApacheParquet) => (message!("a binary file"), message!("read it with `tableFile`")),
        _ => (message!("a binary file"), message!("export its data as CSV or JSON")),
    };
    Err(io_error(message!("{name} is not text: it is {what} ({other_name})", name, what, other_name = format.name()))
        .help(help))
}

/// Some signatures are only two letters, which a file from Hive, with Ctrl-A between its cells, may start with.
fn is_text_but_for_controls(head: &[u8]) -> bool {
    !head.contains(&0) && simdutf8::compat::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true)
}
