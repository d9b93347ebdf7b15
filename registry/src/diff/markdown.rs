//! Writes a [`Diff`] for a changelog.

use super::{Breaks, Change, Diff, Edit, Kind};
use std::fmt::{self, Display, Formatter};

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            return writeln!(f, "No changes.");
        }
        let count =
            |test: fn(&Change) -> bool| self.changes.iter().filter(|change| test(change)).count();
        writeln!(
            f,
            "{} added, {} removed, {} changed. Breaking the ABI: {}. Breaking only source: {}.",
            count(|change| change.edit == Edit::Added),
            count(|change| change.edit == Edit::Removed),
            count(|change| matches!(change.edit, Edit::Changed(_))),
            count(|change| change.breaks == Breaks::Abi),
            count(|change| change.breaks == Breaks::Source),
        )?;
        for changes in self.changes.chunk_by(|a, b| a.kind == b.kind) {
            writeln!(f, "\n### {}\n", heading(changes[0].kind))?;
            let mut changes: Vec<&Change> = changes.iter().collect();
            changes.sort_by_key(|change| (std::cmp::Reverse(change.breaks), verb(&change.edit)));
            changes
                .into_iter()
                .try_for_each(|change| entry(f, change))?;
        }
        Ok(())
    }
}

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Version => "Versions",
        Kind::Extension => "Extensions",
        Kind::Command => "Commands",
        Kind::Struct => "Structs",
        Kind::Type => "Other types",
        Kind::Constant => "Constants",
        Kind::Macro => "Macros",
    }
}

fn verb(edit: &Edit) -> &'static str {
    match edit {
        Edit::Added => "Added",
        Edit::Removed => "Removed",
        Edit::Changed(_) => "Changed",
    }
}

fn entry(f: &mut Formatter<'_>, change: &Change) -> fmt::Result {
    write!(f, "- {} `{}`", verb(&change.edit), change.name)?;
    if !change.owners.is_empty() {
        write!(f, " (`{}`)", change.owners.join("`, `"))?;
    }
    if let Edit::Changed(phrases) = &change.edit {
        write!(f, ": {}", phrases.join("; "))?;
    }
    f.write_str(match change.breaks {
        Breaks::Nothing => ".\n",
        Breaks::Source => ". **Breaks source.**\n",
        Breaks::Abi => ". **Breaks ABI.**\n",
    })
}
