//! Paths, splits, line ends, encodings and pipes.

use std::io::Write;

use proptest::prelude::*;
use rdd::data::Value;
use rdd::io::{Input, ReadFormat, ReadOptions};

use super::{Folder, assert_mentions, dribbled, outcome, partitions, read, seeded};
use crate::PLATFORM;

fn open(path: &str, min_partitions: usize) -> Input {
    Input::open(&PLATFORM, path, ReadFormat::for_text(), ReadOptions::default(), min_partitions).unwrap()
}

fn lines_or_error(folder: &Folder, path: &str) -> String {
    read(path, &ReadFormat::for_text(), 2)
        .map_or_else(|error| folder.describe(&error), |rows| Value::from(rows).to_string())
}

/// Each line with the offset of its first byte.
fn lines_by_hand(mut text: &str) -> Vec<(usize, &str)> {
    let (total, mut lines) = (text.len(), Vec::new());
    while !text.is_empty() {
        let end = text.find(['\n', '\r']).unwrap_or(text.len());
        lines.push((total - text.len(), &text[..end]));
        text = text[end..].strip_prefix("\r\n").or(text.get(end + 1..)).unwrap_or_default();
    }
    lines
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn lines_do_not_depend_on_splits_or_buffers(text in "[a中\r\n]{0,90}", has_mark: bool) {
        let expected: Value = lines_by_hand(&text).into_iter().map(|(_, line)| line).collect();
        let mark = if has_mark { "\u{feff}" } else { "" };
        prop_assert_eq!(outcome(format!("{mark}{text}"), &ReadFormat::for_text()), expected.to_string());
    }

    #[test]
    fn a_split_owns_the_lines_that_start_after_its_start(text in "[ab\r\n]{1,60}", count in 1..9usize) {
        let folder = Folder::new();
        let input = open(&folder.write("in", &text), count);
        let (step, last) = ((text.len() / count).max(1), input.partitions() - 1);
        let mut expected = vec![Vec::new(); last + 1];
        for (start, line) in lines_by_hand(&text) {
            expected[(start.saturating_sub(1) / step).min(last)].push(Value::from(line));
        }
        prop_assert_eq!(partitions(&input).unwrap(), expected);
    }
}

#[test]
fn splits_are_sparks() {
    let folder = Folder::new();
    let rows = partitions(&open(&folder.write("in", "1\n2\n3"), 2)).unwrap();
    assert_eq!(rows.into_iter().collect::<Value>().to_string(), "List(List(1, 2), List(3), List())");
    assert_eq!(open(&folder.write("empty", ""), 2).partitions(), 0);
    assert_eq!(open(&folder.write("in.gz", dribbled(b"1\n2\n", 9)), 4).partitions(), 1);
}

#[test]
fn lines_cross_chunks() {
    for len in [65_533, 65_534, 65_535, 65_536, 66_046, 66_047, 200_000] {
        let line = "x".repeat(len);
        assert!(
            outcome(format!("{line}\r\n{line}\r\ny"), &ReadFormat::for_text()) == format!("List({line}, {line}, y)"),
            "{len}"
        );
    }
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let folder = Folder::new();
    let path = folder.write("in", "short\n");
    std::fs::File::options().append(true).open(&path).unwrap().set_len(300 << 20).unwrap();
    assert_mentions(&lines_or_error(&folder, &path), &["in:2", "longer than the limit of 256 MiB"]);
}

#[test]
fn a_row_knows_its_line() {
    let folder = Folder::new();
    let text: String = (1..=30_000).map(|line| format!("{line}\r\n")).collect();
    for path in [folder.write("in", &text), folder.write("in.gz", dribbled(text.as_bytes(), 50_001))] {
        let input = open(&path, 2);
        for chunk in input.chunks(&PLATFORM, input.partitions() - 1, None).map(Result::unwrap) {
            let rows = chunk.decode().rows;
            assert_eq!(
                chunk.place(3).map(|place| place.english()),
                (rows.len() > 3).then(|| format!("{path}:{}", rows.get(3)))
            );
        }
    }
}

#[test]
fn bytes_that_are_not_text_are_an_error_unless_replaced() {
    let content = b"one\r\ntwo\ncaf\xe9\nfour";
    assert_mentions(
        &outcome(content, &ReadFormat::for_text()),
        &["in:3: this line is not UTF-8", "encoding =", "invalid ="],
    );
    let folder = Folder::new();
    let third = |encoding: &str, replace_invalid| {
        let options = ReadOptions { encoding: Some(encoding.into()), replace_invalid, ..ReadOptions::default() };
        let rows =
            partitions(&Input::open(&PLATFORM, &folder.write("in", content), ReadFormat::for_text(), options, 3)?)?;
        Ok::<_, rdd::errors::Error>(rows.concat()[2].to_string())
    };
    assert_eq!(third("utf-8", true).unwrap(), "caf\u{fffd}");
    assert_eq!(third("latin1", false).unwrap(), "café");
    assert_mentions(&third("gbk", false).unwrap_err().to_string(), &["in:3: this line is not gbk"]);
    assert_mentions(&third("klingon", false).unwrap_err().to_string(), &["no encoding called"]);
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let content: Vec<u8> = "\u{feff}中\r\n😀".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(outcome(content, &ReadFormat::for_text()), "List(中, 😀)");
}

#[test]
fn paths_name_files_folders_globs_and_lists() {
    let folder = Folder::new();
    for name in ["d/b1", "d/a2", "d/_SUCCESS", "d/.hidden", "e/c", "x[1]", "x1", "p,q"] {
        folder.write(name, name);
    }
    let lines = |path: &str| lines_or_error(&folder, &path.replace('@', &folder.path("")));
    assert_eq!(lines("file://@d"), "List(d/a2, d/b1)");
    assert_eq!(lines("@e/c,@d/?1,@d/_SUCCESS"), "List(e/c, d/b1, d/_SUCCESS)");
    assert_eq!(lines("@{e,d}/*"), "List(d/a2, d/b1, e/c)");
    assert_eq!(lines("@[de]"), "List(d/a2, d/b1, e/c)");
    assert_eq!(lines("@x[1]"), "List(x[1])");
    assert_eq!(lines("@p,q"), "List(p,q)");
    assert_eq!(lines("@d/a3"), "the file d/a3 does not exist (did you mean `d/a2`?)");
    assert_mentions(&lines("@d/*.txt"), &["no file matches d/*.txt"]);
    assert_mentions(&lines("@"), &["holds a folder"]);
}

#[test]
fn a_file_that_changes_is_an_error() {
    let folder = Folder::new();
    let input = open(&folder.write("in", "1\n2\n"), 1);
    folder.write("in", "1\n");
    assert_mentions(&partitions(&input).unwrap_err().to_string(), &["has changed"]);
}

#[test]
fn an_archive_cut_anywhere_is_an_error() {
    let (folder, text) = (Folder::new(), b"one\ntwo\nthree\n");
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(text).unwrap();
    let archives = [
        ("in.gz", dribbled(text, 99)),
        ("in.bz2", bzip2.finish().unwrap()),
        ("in.zst", zstd::encode_all(&text[..], 1).unwrap()),
    ];
    for (name, packed) in archives {
        assert_eq!(read(&folder.write(name, packed.repeat(2)), &ReadFormat::for_text(), 1).unwrap().len(), 6);
        for len in 1..packed.len() {
            assert_mentions(
                &read(&folder.write(name, &packed[..len]), &ReadFormat::for_text(), 1).unwrap_err().to_string(),
                &[name],
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_streams_and_is_read_once() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let input = open(&format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&reader)), 2);
    let mut chunks = input.chunks(&PLATFORM, 0, None);
    writer.write_all(b"1\n2").unwrap();
    let first = chunks.next().unwrap().unwrap();
    assert!(first.may_block());
    assert_eq!(first.decode().rows.values().collect::<Vec<_>>(), ["1".into()]);
    drop(writer);
    assert_eq!(chunks.next().unwrap().unwrap().decode().rows.get(0), "2".into());
    assert_mentions(&partitions(&input).unwrap_err().help.as_ref().unwrap().english(), &["cache"]);
}

#[test]
#[cfg(unix)]
fn a_glob_does_not_pass_over_what_it_cannot_read() {
    let folder = Folder::new();
    folder.write("a/x.txt", "1\n");
    // A link to itself stops even root, whom no permission does.
    std::os::unix::fs::symlink("b", folder.path("b")).unwrap();
    for pattern in ["*/x.txt", "*/*.txt", "**/x.txt"] {
        let error = read(&folder.path(pattern), &ReadFormat::for_text(), 1).unwrap_err();
        assert_mentions(&folder.describe(&error), &["cannot read b"]);
    }
}

#[test]
#[cfg(unix)]
fn any_depth_reads_each_file_once() {
    let folder = Folder::new();
    folder.write("a/x.txt", "1\n");
    folder.write("a/b/y.txt", "2\n");
    std::os::unix::fs::symlink("..", folder.path("a/b/up")).unwrap();
    for pattern in ["**/*.txt", "**", "a/**/*", "**/**/?.t**t"] {
        let rows = read(&folder.path(pattern), &ReadFormat::for_text(), 1).unwrap();
        assert_eq!(Value::from(rows).to_string(), "List(2, 1)", "{pattern}");
    }
}

#[test]
fn what_is_not_text_is_named() {
    let folder = Folder::new();
    let files: [(&[u8], &str); 6] = [
        (b"PAR1\x15\x04\x15\0", "Parquet"),
        (b"PK\x03\x04\x14\0\0\0", "an archive"),
        (b"\x1f\x8b\x08\0\0\0", "end its name in .gz"),
        (b"\0a\0b\0\n", "utf-16be"),
        (b"\x3c\x04\x38\x04\x40\x04\n\0", "utf-16le"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
    ];
    for (content, wanted) in files {
        assert_mentions(
            &folder.describe(&read(&folder.write("in", content), &ReadFormat::for_text(), 1).unwrap_err()),
            &[wanted],
        );
    }
    for text in ["MZ\x01Mozambique\n", "BM is a text\n", "some\0names\0in a row\n"] {
        assert_eq!(read(&folder.write("in", text), &ReadFormat::for_text(), 1).unwrap(), [text.trim_end().into()]);
    }
}

#[test]
fn joined_and_cut_files_of_hadoops_codecs() {
    let folder = Folder::new();
    for kind in ["snappy", "lz4", "deflate"] {
        let whole =
            std::fs::read(format!("{}/tests/cases/fixtures/f2-part.{kind}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let read = |bytes: &[u8]| read(&folder.write(&format!("in.{kind}"), bytes), &ReadFormat::for_text(), 1);
        assert_eq!(read(&whole.repeat(2)).unwrap().len(), 2000);
        assert_mentions(&read(&whole[..whole.len() - 9]).unwrap_err().to_string(), &["cut short"]);
    }
}
