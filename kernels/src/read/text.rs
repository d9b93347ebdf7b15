//! What is found in a file's bytes without clang. Offsets stay those that clang gives.

use std::ops::Range;

/// `text` with `\n` for a lone `\r`, and with spaces for byte order marks and no-break spaces.
pub fn with_plain_blanks(mut text: Vec<u8>) -> Vec<u8> {
    for at in 0..text.len() {
        match text[at..] {
            [b'\r', b'\n', ..] => {}
            [b'\r', ..] => text[at] = b'\n',
            [0xEF, 0xBB, 0xBF, ..] => text[at..at + 3].fill(b' '),
            [0xC2, 0xA0, ..] => text[at..at + 2].fill(b' '),
            _ => {}
        }
    }
    text
}

/// Where the comments are, in a text that has plain blanks.
pub fn comments_in(text: &[u8]) -> Vec<Range<usize>> {
    let find = |from: usize, wanted: &[u8]| {
        let found = text[from..]
            .windows(wanted.len())
            .position(|window| window == wanted);
        found.map(|index| from + index)
    };
    let mut comments = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let start = at;
        match text[at..] {
            [b'/', b'/', ..] => at = find(at, b"\n").unwrap_or(text.len()),
            [b'/', b'*', ..] => at = find(at + 2, b"*/").map_or(text.len(), |end| end + 2),
            [quote @ (b'"' | b'\''), ..] => {
                at += 1;
                while at < text.len() && ![quote, b'\n'].contains(&text[at]) {
                    at += if text[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
                continue;
            }
            _ => {
                at += 1;
                continue;
            }
        }
        comments.push(start..at);
    }
    comments
}
