//! Reduces comments to the facts in them.

use crate::c::is_identifier;
use crate::model::{Deprecation, Hint};

/// Reads "deprecated in OpenCL 2.0" anywhere in a comment, or "deprecated" at its start.
pub(super) fn deprecation(comment: &str) -> Option<Deprecation> {
    let comment = comment.to_lowercase();
    let words: Vec<&str> = comment.split_whitespace().collect();
    let since = words.windows(4).find_map(|words| match words {
        ["deprecated", "in", "opencl", version] => {
            version.trim_end_matches(['.', ',']).parse().ok()
        }
        _ => None,
    });
    (since.is_some() || comment.starts_with("deprecated")).then_some(Deprecation { since })
}

/// What a `<require>` block's comment says. Only deprecation concerns a block without constants.
pub(super) fn hint(comment: &str, has_constants: bool) -> Hint {
    let deprecated = deprecation(comment);
    if !has_constants {
        return Hint {
            deprecated,
            ..Hint::default()
        };
    }
    let separates = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let words: Vec<&str> = comment
        .split(separates)
        .filter(|word| !word.is_empty())
        .collect();
    let is_type = |word: &str| word.starts_with("cl_");
    let member = match words[..] {
        [ty, member]
            if is_type(ty) && !is_type(member) && member.contains('_') && is_identifier(member) =>
        {
            Some(member.to_owned())
        }
        _ => None,
    };
    Hint {
        types: words
            .iter()
            .filter(|word| is_type(word))
            .map(|word| (*word).to_owned())
            .collect(),
        member,
        error: words
            .first()
            .is_some_and(|word| matches!(&*word.to_lowercase(), "error" | "errors")),
        bitfield: words.contains(&"bitfield"),
        deprecated,
    }
}
