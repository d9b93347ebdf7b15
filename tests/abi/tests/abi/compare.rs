//! Sets the two lists of facts side by side.

use std::collections::BTreeMap;
use std::fmt;

use crate::facts::{Facts, Kind};

const GAINED_PROPERTIES: &str = "cl_khr_command_buffer 0.9.5 added the parameter `properties`";
const MUTABLE_DISPATCH: &str = "cl_khr_command_buffer_mutable_dispatch 0.9.2 reworked updates";

/// Where headers older than the registry differ from it, and why.
const AGE: &[(&str, &str)] = &[
    ("clCommandBarrierWithWaitListKHR", GAINED_PROPERTIES),
    ("clCommandCopyBufferKHR", GAINED_PROPERTIES),
    ("clCommandCopyBufferRectKHR", GAINED_PROPERTIES),
    ("clCommandCopyBufferToImageKHR", GAINED_PROPERTIES),
    ("clCommandCopyImageKHR", GAINED_PROPERTIES),
    ("clCommandCopyImageToBufferKHR", GAINED_PROPERTIES),
    ("clCommandFillBufferKHR", GAINED_PROPERTIES),
    ("clCommandFillImageKHR", GAINED_PROPERTIES),
    ("clUpdateMutableCommandsKHR", MUTABLE_DISPATCH),
    ("cl_mutable_dispatch_config_khr", MUTABLE_DISPATCH),
    (
        "CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR",
        MUTABLE_DISPATCH,
    ),
];

pub struct Comparison {
    /// What both sides have: ours, then the headers'.
    shared: BTreeMap<(Kind, String), [String; 2]>,
    only_ours: BTreeMap<Kind, usize>,
}

/// The reason, if an item or the struct of a field is one that changed.
pub fn age_reason(kind: Kind, name: &str) -> Option<&'static str> {
    if (kind, name) == (Kind::Size, "cl_icd_dispatch") {
        return Some("OpenCL 3.1 added a slot at the end");
    }
    let item = name.split('.').next();
    AGE.iter()
        .find(|(old, _)| Some(*old) == item)
        .map(|(_, reason)| *reason)
}

/// In C, `0xAA << 24` is a negative `int` until it is passed as the unsigned type that it belongs to.
fn agree(kind: Kind, [ours, theirs]: &[String; 2]) -> bool {
    let shifted = theirs
        .parse::<i32>()
        .ok()
        .filter(|value| value.trailing_zeros() >= 24);
    let as_unsigned = shifted.map(|value| value.cast_unsigned().to_string());
    ours == theirs || (kind == Kind::Constant && as_unsigned.as_ref() == Some(ours))
}

impl Comparison {
    pub fn new(ours: &Facts, theirs: &Facts) -> Self {
        let (mut shared, mut only_ours) = (BTreeMap::new(), BTreeMap::new());
        for (key, fact) in ours {
            let unshared = only_ours.entry(key.0).or_default();
            match theirs.get(key) {
                Some(other) => drop(shared.insert(key.clone(), [fact.clone(), other.clone()])),
                None => *unshared += 1,
            }
        }
        Self { shared, only_ours }
    }

    /// The names of one kind that both sides have.
    pub fn compared(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let keys = self.shared.keys().filter(move |key| key.0 == kind);
        keys.map(|(_, name)| name.as_str())
    }

    fn differences(&self) -> impl Iterator<Item = (&(Kind, String), &[String; 2])> {
        self.shared
            .iter()
            .filter(|((kind, _), sides)| !agree(*kind, sides))
    }

    pub fn unexplained(&self) -> Vec<String> {
        let keys = self.differences().map(|(key, _)| key);
        let keys = keys.filter(|(kind, name)| age_reason(*kind, name).is_none());
        keys.map(|(kind, name)| format!("{kind:?} {name}"))
            .collect()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n{:10} compared  different  not in the headers", "")?;
        for (&kind, unshared) in &self.only_ours {
            let (name, compared) = (format!("{kind:?}"), self.compared(kind).count());
            let different = self.differences().filter(|(key, _)| key.0 == kind).count();
            writeln!(f, "{name:10} {compared:8} {different:10} {unshared:19}")?;
        }
        for ((kind, name), [ours, theirs]) in self.differences() {
            match age_reason(*kind, name) {
                Some(reason) => writeln!(f, "older: {kind:?} {name}: {reason}")?,
                None => writeln!(f, "WRONG: {kind:?} {name}\n  sys: {ours}\n    C: {theirs}")?,
            }
        }
        Ok(())
    }
}
