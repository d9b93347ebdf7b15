//! Version numbers of OpenCL, its extensions and its languages.

use std::fmt;

/// A version, packed as OpenCL packs it: 10 bits each of major and minor, and 12 of patch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[repr(transparent)]
#[doc(alias = "cl_version")]
pub struct Version(u32);

impl Version {
    /// Packs the three numbers, each cut to its width.
    #[inline]
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self((major & 0x3FF) << 22 | (minor & 0x3FF) << 12 | (patch & 0xFFF))
    }

    /// Wraps a `cl_version`.
    #[inline]
    pub const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    /// The `cl_version`.
    #[inline]
    pub const fn as_raw(self) -> u32 {
        self.0
    }

    /// The first number.
    #[inline]
    pub const fn major(self) -> u32 {
        self.0 >> 22
    }

    /// The second number.
    #[inline]
    pub const fn minor(self) -> u32 {
        self.0 >> 12 & 0x3FF
    }

    /// The third number.
    #[inline]
    pub const fn patch(self) -> u32 {
        self.0 & 0xFFF
    }

    /// Finds the first `major.minor` in a version string such as `OpenCL 3.0 CUDA 12.4`.
    ///
    /// Drivers stray from the specified form, so the text around the number is ignored.
    pub fn find_in(text: &str) -> Option<Self> {
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            match leading_number(rest) {
                Some((major, after)) => {
                    if let [b'.', tail @ ..] = after
                        && let Some((minor, _)) = leading_number(tail)
                    {
                        return (major < 0x400 && minor < 0x400)
                            .then_some(Self::new(major, minor, 0));
                    }
                    rest = after;
                }
                None => rest = &rest[1..],
            }
        }
        None
    }
}

fn leading_number(mut text: &[u8]) -> Option<(u32, &[u8])> {
    let mut number = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = Some((number.unwrap_or(0) * 10 + u32::from(digit - b'0')).min(0x400));
        text = rest;
    }
    Some((number?, text))
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major(), self.minor(), self.patch())
    }
}

impl fmt::Debug for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn finds_the_version_in_strings_of_any_form() {
        for (text, expected) in [
            ("OpenCL 3.0 CUDA 12.4.1", Some((3, 0))),
            ("OpenCL1.2", Some((1, 2))),
            ("OpenCL C 2.0(build 7)", Some((2, 0))),
            ("Mali T880 OpenCL 1.1.", Some((1, 1))),
            ("OpenCL 99999999999.1", None),
            ("OpenCL 3.", None),
            ("", None),
        ] {
            let expected = expected.map(|(major, minor)| Version::new(major, minor, 0));
            assert_eq!(Version::find_in(text), expected, "{text:?}");
        }
    }
}
