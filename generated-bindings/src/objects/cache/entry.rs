//! The format of a cache file.
//!
//! `MAGIC`, then a checksum (XXH64, seed 0) of the rest, then fields: the key, the number of
//! binaries, each binary, and for each kernel its name and its parameters, a line each. Numbers are
//! 64-bit little-endian, and a field is its length and its bytes.

use crate::objects::kernel::{Parameter, Signatures};
use xxhash_rust::xxh64::xxh64;

/// Ends with the format's version.
const MAGIC: &[u8] = b"clbind program cache 1\n";

pub(super) struct Entry<'a> {
    pub(super) key: &'a [u8],
    pub(super) binaries: Vec<&'a [u8]>,
    /// Drivers need not keep argument info in a binary.
    pub(super) signatures: Signatures,
}

pub(super) fn put(out: &mut Vec<u8>, field: &[u8]) {
    out.extend((field.len() as u64).to_le_bytes());
    out.extend(field);
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
}

fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_number(bytes)?).ok()?;
    bytes.split_off(..length)
}

impl<'a> Entry<'a> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut body = Vec::new();
        put(&mut body, self.key);
        body.extend((self.binaries.len() as u64).to_le_bytes());
        for binary in &self.binaries {
            put(&mut body, binary);
        }
        for (kernel, parameters) in &self.signatures {
            put(&mut body, kernel.as_bytes());
            put(
                &mut body,
                parameters
                    .iter()
                    .map(|parameter| parameter.to_line() + "\n")
                    .collect::<String>()
                    .as_bytes(),
            );
        }
        [MAGIC, &xxh64(&body, 0).to_le_bytes(), &body].concat()
    }

    /// `None` for a file that is damaged, or of another version.
    pub(super) fn decode(file: &'a [u8]) -> Option<Self> {
        let rest = &mut file.strip_prefix(MAGIC)?;
        if take_number(rest)? != xxh64(rest, 0) {
            return None;
        }
        let key = take(rest)?;
        let binaries = (0..take_number(rest)?)
            .map(|_| take(rest))
            .collect::<Option<_>>()?;
        let mut signatures = Vec::new();
        while !rest.is_empty() {
            let (kernel, lines) = (
                str::from_utf8(take(rest)?).ok()?,
                str::from_utf8(take(rest)?).ok()?,
            );
            signatures.push((
                kernel.to_owned(),
                lines
                    .lines()
                    .map(Parameter::from_line)
                    .collect::<Option<_>>()?,
            ));
        }
        Some(Self {
            key,
            binaries,
            signatures,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Entry;

    /// Users have files like this one, so it must open in every later release.
    const VERSION_1: &[u8] = b"clbind program cache 1\n\xB1\xD7\x64\x11\x8A\xDF\x99\x18\
        \x03\0\0\0\0\0\0\0key\x01\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0code\
        \x01\0\0\0\0\0\0\0k\x18\0\0\0\0\0\0\0global\tconst\tfloat*\tin\n\n";

    #[test]
    fn reads_and_writes_version_1() {
        let entry = Entry::decode(VERSION_1).unwrap();
        assert_eq!(
            (entry.key, &entry.binaries[..]),
            (&b"key"[..], &[&b"code"[..]][..])
        );
        assert_eq!(
            (&*entry.signatures[0].0, entry.signatures[0].1.len()),
            ("k", 2)
        );
        assert_eq!(entry.encode(), VERSION_1);
    }

    #[test]
    fn notices_any_cut_or_changed_byte() {
        for at in 0..VERSION_1.len() {
            let mut changed = VERSION_1.to_vec();
            changed[at] ^= 1;
            assert!(
                Entry::decode(&changed).is_none() && Entry::decode(&VERSION_1[..at]).is_none(),
                "byte {at}"
            );
        }
    }
}
