//! Where things are in the checkout, and reading registries from there.

use crate::Result;
use crate::files::{if_present, read, read_text, sha256};
use clbind_registry::{Error, Lock, Pin, Registry, Release};
use std::env::var_os;
use std::path::{Path, PathBuf};

/// The lock, from the root.
pub const LOCK: &str = "registry/cl.lock";

/// The first word of the file in which `fetch` notes where a download came from, and its version.
pub const PIN_FORMAT: &str = "clbind-pin 1";

/// How many of a registry's warnings are shown.
const MAX_WARNINGS: usize = 50;

/// A registry, and the file that it was read from.
pub struct Source {
    /// The file, as messages name it.
    pub file: String,
    /// The registry and the file's identity.
    pub lock: Lock,
}

/// A checkout of the project.
pub struct Checkout {
    /// The folder with the workspace's manifest.
    pub root: PathBuf,
    /// The folder of `TAG.xml` files.
    pub downloads: PathBuf,
}

impl Checkout {
    /// The checkout that cargo runs this from, or else the one that it was built in.
    pub fn find() -> Self {
        let mut root = PathBuf::from(
            var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()),
        );
        root.pop();
        let downloads =
            var_os("CLBIND_REGISTRY_DIR").map_or_else(|| root.join("downloads"), PathBuf::from);
        Self { root, downloads }
    }

    /// The lock, unless it has been deleted.
    pub fn lock(&self) -> Result<Option<Lock>> {
        let bytes = if_present(read(&self.root.join(LOCK)))?;
        let lock = bytes.map(|bytes| Lock::parse(LOCK, &bytes)).transpose();
        Ok(lock.map_err(|error| format!("{error}\nRestore the lock, or delete it and run `cargo xtask regen --registry FILE`."))?)
    }

    /// Where the download of a release is kept.
    pub fn download(&self, tag: &str) -> PathBuf {
        self.downloads.join(format!("{tag}.xml"))
    }

    /// Reads a registry that the user names: a `cl.xml`, a lock, a downloaded tag, or `lock`.
    pub fn open(&self, name: &Path) -> Result<Source> {
        let path = match name.to_str() {
            Some("lock") => self.root.join(LOCK),
            Some(tag) if Release::is_tag(tag) && !name.exists() => {
                let download = self.download(tag);
                if !download.exists() {
                    return Err(format!("`{tag}` is neither a file nor a downloaded tag; `cargo xtask fetch TAG` downloads one").into());
                }
                download
            }
            _ => name.to_owned(),
        };
        eprintln!("Reading {}", path.display());
        let (file, bytes) = (path.display().to_string(), read(&path)?);
        if path
            .extension()
            .is_some_and(|extension| extension == "lock")
        {
            let lock = Lock::parse(&file, &bytes)?;
            return Ok(Source { file, lock });
        }
        let parsed = Registry::from_xml(&file, &bytes)?;
        for warning in parsed.warnings.iter().take(MAX_WARNINGS) {
            eprintln!("warning: {warning}");
        }
        if parsed.warnings.len() > MAX_WARNINGS {
            eprintln!("warning: and {} more", parsed.warnings.len() - MAX_WARNINGS);
        }
        // A download that has been edited since is no longer that release.
        let sha256 = sha256(&bytes);
        let fetched = fetched_pin(&path)?.filter(|pin| pin.sha256 == sha256);
        let pin = fetched.unwrap_or(Pin {
            sha256,
            release: None,
        });
        Ok(Source {
            file,
            lock: Lock {
                pin,
                registry: parsed.registry,
            },
        })
    }
}

/// The pin that `fetch` left beside a download.
pub fn fetched_pin(download: &Path) -> Result<Option<Pin>> {
    let path = download.with_extension("pin");
    let Some(text) = if_present(read_text(&path))? else {
        return Ok(None);
    };
    let pin = text
        .strip_prefix(PIN_FORMAT)
        .ok_or(format!("it does not start with `{PIN_FORMAT}`"))
        .and_then(str::parse);
    Ok(Some(pin.map_err(|cause| {
        Error::new(&path.display().to_string(), 1, cause)
    })?))
}
