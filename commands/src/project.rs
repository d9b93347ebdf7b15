//! Where the project's files are, and reading registries from there.

use crate::Result;
use crate::files::{if_present, list, read, read_text, sha256};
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

/// Copies of a checkout's files, each with its path from the root.
pub type CarriedFiles = &'static [(&'static str, &'static str)];

/// The project's own files, and the downloaded registries.
#[derive(Clone)]
pub struct Project {
    origin: Origin,
    /// The folder of `TAG.xml` files.
    pub downloads: PathBuf,
}

#[derive(Clone)]
enum Origin {
    Checkout(PathBuf),
    Carried(CarriedFiles),
}

impl Project {
    /// The checkout whose workspace's manifest is in `root`, as `cargo xtask` uses it.
    pub fn in_checkout(root: &Path) -> Self {
        Self::new(Origin::Checkout(root.to_owned()), root)
    }

    /// The files that `clbind-gen` carries. Downloads go under the current folder.
    pub fn carried(files: CarriedFiles) -> Self {
        Self::new(Origin::Carried(files), Path::new(""))
    }

    fn new(origin: Origin, folder: &Path) -> Self {
        let downloads =
            var_os("CLBIND_REGISTRY_DIR").map_or_else(|| folder.join("downloads"), PathBuf::from);
        Self { origin, downloads }
    }

    /// The folder with the workspace's manifest, unless the files are carried.
    pub(crate) fn root(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Checkout(root) => Some(root),
            Origin::Carried(_) => None,
        }
    }

    /// What the user types before a command's name.
    pub(crate) fn program(&self) -> &'static str {
        self.root().map_or("clbind-gen", |_| "cargo xtask")
    }

    /// The text of the file at `path` from the root, with its line ends as LF.
    pub(crate) fn text(&self, path: &str) -> Result<String> {
        match &self.origin {
            Origin::Checkout(root) => Ok(read_text(&root.join(path))?),
            Origin::Carried(files) => match files.iter().find(|(name, _)| *name == path) {
                Some((_, text)) => Ok(text.replace("\r\n", "\n")),
                None => Err(format!("clbind-gen was built without {path}").into()),
            },
        }
    }

    /// The files under `folder`, as paths from the root.
    pub(crate) fn list(&self, folder: &str) -> Result<Vec<String>> {
        match &self.origin {
            Origin::Checkout(root) => list(root, folder),
            Origin::Carried(files) => Ok((files.iter())
                .filter(|(path, _)| Path::new(path).starts_with(folder))
                .map(|(path, _)| (*path).to_owned())
                .collect()),
        }
    }

    /// The lock, unless it has been deleted.
    pub fn lock(&self) -> Result<Option<Lock>> {
        let bytes = match self.root() {
            Some(root) => if_present(read(&root.join(LOCK)))?,
            None => Some(self.text(LOCK)?.into_bytes()),
        };
        let lock = bytes.map(|bytes| Lock::parse(LOCK, &bytes)).transpose();
        Ok(lock.map_err(|error| format!("{error}\nRestore the lock, or delete it and run `cargo xtask regen --registry FILE`."))?)
    }

    /// The lock as a registry to read from.
    pub(crate) fn lock_as_source(&self, lock: Lock) -> Source {
        let file = self.root().map_or("the built-in lock", |_| LOCK).to_owned();
        eprintln!("Reading {file}");
        Source { file, lock }
    }

    /// Where the download of a release is kept.
    pub fn download(&self, tag: &str) -> PathBuf {
        self.downloads.join(format!("{tag}.xml"))
    }

    /// Reads a registry that the user names: a `cl.xml`, a lock, a downloaded tag, or `lock`.
    pub(crate) fn open(&self, name: &Path) -> Result<Source> {
        let path = match name.to_str() {
            Some("lock") => {
                let lock = self.lock()?.ok_or(format!("{LOCK} is missing"))?;
                return Ok(self.lock_as_source(lock));
            }
            Some(tag) if Release::is_tag(tag) && !name.exists() => {
                let download = self.download(tag);
                if !download.exists() {
                    return Err(format!("`{tag}` is neither a file nor a downloaded tag; `{} fetch TAG` downloads one", self.program()).into());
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
