//! Programs as text, in RON.

use super::Operation;
use std::fmt;

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on_one_line = ron::ser::PrettyConfig::new().depth_limit(0);
        f.write_str(&ron::ser::to_string_pretty(self, on_one_line).or(Err(fmt::Error))?)
    }
}

/// Programs as text, with one operation on each line and an empty line between two programs.
pub fn to_text(programs: &[Vec<Operation>]) -> String {
    let lines = |program: &Vec<_>| {
        program
            .iter()
            .map(|operation| format!("{operation}\n"))
            .collect()
    };
    programs
        .iter()
        .map(lines)
        .collect::<Vec<String>>()
        .join("\n")
}

/// The reverse of [`to_text`].
pub fn from_text(text: &str) -> crate::Result<Vec<Vec<Operation>>> {
    let lines: Vec<_> = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .collect();
    let parse =
        |line: &&str| ron::from_str(line).map_err(|error| format!("{line}: {error}").into());
    let programs = lines
        .split(|line| line.is_empty())
        .filter(|program| !program.is_empty());
    programs
        .map(|program| program.iter().map(parse).collect())
        .collect()
}
