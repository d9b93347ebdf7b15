//! The format of a cache file.
//!
//! `MAGIC`, then a checksum (XXH64, seed 0) of the rest. That is the key, the number of binaries, each
//! binary, and then for each saved reply its kernel's name, its index, its query and its bytes. Numbers
//! are 64-bit little-endian. Anything else is its length and its bytes.
//!
//! Version 1 had a key without the environment, so its files are not read.

use crate::objects::program::saved::{SavedReplies, Subject};
use xxhash_rust::xxh64::xxh64;

/// Ends with the format's version.
const MAGIC: &[u8] = b"clbind program cache 2\n";

pub(super) struct Entry<'a> {
    pub(super) key: &'a [u8],
    pub(super) binaries: Vec<&'a [u8]>,
    pub(super) replies: SavedReplies,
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
        for (subject, reply) in &self.replies {
            put(&mut body, subject.kernel.as_bytes());
            body.extend(u64::from(subject.index).to_le_bytes());
            body.extend(u64::from(subject.query).to_le_bytes());
            put(&mut body, reply);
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
        let mut replies = SavedReplies::new();
        while !rest.is_empty() {
            let subject = Subject {
                kernel: str::from_utf8(take(rest)?).ok()?.into(),
                index: take_number(rest)?.try_into().ok()?,
                query: take_number(rest)?.try_into().ok()?,
            };
            replies.insert(subject, take(rest)?.into());
        }
        Some(Self {
            key,
            binaries,
            replies,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Entry;

    const VERSION_1: &[u8] = b"clbind program cache 1\n\xB1\xD7\x64\x11\x8A\xDF\x99\x18\
        \x03\0\0\0\0\0\0\0key\x01\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0code\
        \x01\0\0\0\0\0\0\0k\x18\0\0\0\0\0\0\0global\tconst\tfloat*\tin\n\n";

    /// Users have files like this one, so a change of the format needs a new version.
    const VERSION_2: &[u8] = b"clbind program cache 2\n\x31\x1D\x62\x3E\x7A\xD1\x21\x2D\
        \x03\0\0\0\0\0\0\0key\x01\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0code\
        \x01\0\0\0\0\0\0\0k\x02\0\0\0\0\0\0\0\x9A\x11\0\0\0\0\0\0\x03\0\0\0\0\0\0\0in\0";

    #[test]
    fn reads_and_writes_version_2() {
        let entry = Entry::decode(VERSION_2).unwrap();
        assert_eq!(entry.key, b"key");
        assert_eq!(entry.binaries, [b"code"]);
        let (subject, reply) = entry.replies.first_key_value().unwrap();
        assert_eq!((&*subject.kernel, subject.index), ("k", 2));
        assert_eq!(subject.query, crate::sys::CL_KERNEL_ARG_NAME);
        assert_eq!(reply, b"in\0");
        assert_eq!(entry.encode(), VERSION_2);
    }

    #[test]
    fn passes_over_version_1() {
        assert!(Entry::decode(VERSION_1).is_none());
    }

    #[test]
    fn notices_any_cut_or_changed_byte() {
        for at in 0..VERSION_2.len() {
            let mut changed = VERSION_2.to_vec();
            changed[at] ^= 1;
            assert!(
                Entry::decode(&changed).is_none() && Entry::decode(&VERSION_2[..at]).is_none(),
                "byte {at}"
            );
        }
    }
}
