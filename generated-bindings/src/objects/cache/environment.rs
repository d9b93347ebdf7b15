//! The part of a key that stands for the process's surroundings.
//!
//! Drivers take build options and other settings from variables, and no list of those can be complete.
//! So every variable counts, except those that are known to mean nothing to a compiler. Values can be
//! secrets, so only their hash is stored.

use super::entry::put;
use super::key::{names_a_file_or_the_clock, options_have_other_inputs};
use crate::objects::quirks::SETTINGS_FILES;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;
use xxhash_rust::xxh64::xxh64;

/// Variables that differ between shells, terminals, sessions or jobs. A final `*` stands for any ending.
const IGNORED: &str = "_ =* PWD OLDPWD SHLVL PS1 PROMPT COLUMNS LINES COLORTERM TERM TERM_* TMUX* STY WINDOW \
    WINDOWID SSH_* XDG_SESSION_* XDG_ACTIVATION_TOKEN DBUS_* DESKTOP_STARTUP_ID GIO_LAUNCHED_* \
    GNOME_TERMINAL_* KONSOLE_* KITTY_* ITERM_* WT_SESSION VSCODE_* SECURITYSESSIONID HOSTNAME \
    INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID CARGO CARGO_* RUST_* RUSTUP_* NEXTEST_* GITHUB_* \
    RUNNER_* CI_* SLURM_* PBS_* PMI_* PMIX_* OMPI_* CLBIND_DEVICE";

/// No more of a settings file than this is read.
const LONGEST_SETTINGS: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub(super) hash: u128,
    /// Whether a variable may hold an option that makes the compiler read a file or the clock.
    pub(super) has_other_inputs: bool,
}

static AT_START: OnceLock<Environment> = OnceLock::new();

/// Remembers the environment in which the drivers start. Some read their variables only then.
pub(crate) fn note_environment() {
    AT_START.get_or_init(Environment::read);
}

impl Environment {
    /// What the drivers saw when they started, together with what they see now.
    pub(super) fn current() -> Self {
        let at_start = AT_START.get_or_init(Self::read);
        let now = Self::read();
        Self {
            hash: hash(&[at_start.hash.to_le_bytes(), now.hash.to_le_bytes()].concat()),
            has_other_inputs: at_start.has_other_inputs || now.has_other_inputs,
        }
    }

    fn read() -> Self {
        let mut variables = Vec::from_iter(std::env::vars_os());
        variables.sort();
        let mut bytes = Vec::new();
        let mut has_other_inputs = false;
        for (name, value) in &variables {
            let label = name.to_string_lossy().to_ascii_uppercase();
            if is_ignored(&label) {
                continue;
            }
            put(&mut bytes, name.as_encoded_bytes());
            put(&mut bytes, value.as_encoded_bytes());
            // Other tools' variables are full of options such as `-Xmx`, which must not turn the cache off.
            let text = value.to_string_lossy();
            if label.contains("CL") {
                has_other_inputs |= options_have_other_inputs(&text);
                if label.contains("CONF") {
                    put_settings(&mut bytes, Path::new(value));
                }
            } else if !label.ends_with("FLAGS") {
                has_other_inputs |= names_a_file_or_the_clock(&text);
            }
        }
        for path in SETTINGS_FILES {
            put_settings(&mut bytes, Path::new(path));
        }
        Self {
            hash: hash(&bytes),
            has_other_inputs,
        }
    }
}

fn is_ignored(name: &str) -> bool {
    IGNORED
        .split_ascii_whitespace()
        .any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        })
}

/// Adds the content of `path`. What is no file, or cannot be read, counts as empty.
fn put_settings(bytes: &mut Vec<u8>, path: &Path) {
    let mut content = Vec::new();
    if path.is_file()
        && let Ok(file) = std::fs::File::open(path)
    {
        let _ = file.take(LONGEST_SETTINGS).read_to_end(&mut content);
    }
    put(bytes, &content);
}

fn hash(bytes: &[u8]) -> u128 {
    u128::from(xxh64(bytes, 0)) << 64 | u128::from(xxh64(bytes, 1))
}
