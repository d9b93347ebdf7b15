//! The command that makes an output again.

use crate::options::{joined, unsplit};
use crate::paths::{relative, resolved};
use crate::{Generator, Result};
use std::path::Path;

/// The command for a POSIX shell. Its paths start at the folder of the `Cargo.toml` above the output,
/// so that it is the same wherever the generator was run. Without one they start at the current folder.
pub fn of(generator: &Generator) -> Result<String> {
    let out = resolved(&generator.out)?;
    let current = resolved(Path::new("_"))?;
    let package = out
        .ancestors()
        .find(|folder| folder.join("Cargo.toml").is_file());
    let start = package.or(current.parent()).unwrap_or(&current);
    let file = |path: &Path| Ok(relative(&resolved(path)?, start));
    let options = |words: &[String]| -> Result<Vec<String>> {
        let option = |word: String| match word.strip_prefix("-I") {
            Some(folder) => {
                let inside = resolved(&Path::new(folder).join("_"))?;
                Ok(format!(
                    "-I{}",
                    relative(inside.parent().unwrap_or(&inside), start)
                ))
            }
            None => Ok(word),
        };
        joined(words)?.into_iter().map(option).collect()
    };

    let mut words = vec!["clbind-gen".to_owned(), "kernels".to_owned()];
    for path in &generator.files {
        words.push(file(path)?);
    }
    words.extend(["--out".to_owned(), file(&generator.out)?]);
    for (name, words_of_variant) in &generator.variants {
        let variant = format!("{name}={}", unsplit(&options(words_of_variant)?));
        words.extend(["--variant".to_owned(), variant]);
    }
    if !generator.options.is_empty() {
        words.push("--".to_owned());
        words.extend(options(&generator.options)?);
    }
    Ok(Vec::from_iter(words.iter().map(|word| quoted(word))).join(" "))
}

fn quoted(word: &str) -> String {
    match word
        .chars()
        .all(|c| c.is_alphanumeric() || "-_=+./:,@%".contains(c))
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
