//! Loading libclang, and finding the headers that belong to it.

use super::take;
use crate::{Error, Result};
use clang_sys::*;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const OLDEST_VERSION: u32 = 14;

const WHAT_TO_INSTALL: &str = "\
Install libclang 14 or later with its headers:
  Debian, Ubuntu   apt install libclang-dev
  Fedora           dnf install clang-devel
  conda-forge      micromamba install clang libclang13
  macOS            brew install llvm
  Windows          winget install LLVM.LLVM
If it is not in a usual place, set LIBCLANG_PATH to its folder.";

/// libclang, loaded for this thread.
pub struct Clang {
    pub(super) index: CXIndex,
    /// The folder of `opencl-c.h`. Each version of clang needs its own.
    pub headers: PathBuf,
}

impl Clang {
    pub fn load() -> Result<Self> {
        // LLVM is not made to be unloaded, so the library stays for the life of the process.
        static LIBRARY: OnceLock<std::result::Result<Arc<SharedLibrary>, String>> = OnceLock::new();
        let lacking =
            |cause: &str| Error::for_want_of_libclang(format!("{cause}\n{WHAT_TO_INSTALL}"));
        let library = (LIBRARY
            .get_or_init(|| load_manually().map(Arc::new))
            .as_ref())
        .map_err(|cause| lacking(&format!("reading kernels needs libclang: {cause}")))?;
        set_library(Some(library.clone()));

        let path = library.path();
        let version = major_version().filter(|version| *version >= OLDEST_VERSION);
        let version = version.ok_or_else(|| lacking(&format!("{} is too old", path.display())))?;
        let headers = headers(path, version).ok_or_else(|| {
            lacking(&format!(
                "{} lacks its headers, which Debian has in libclang-common-{version}-dev",
                path.display()
            ))
        })?;
        // SAFETY: the library is loaded on this thread.
        let index = unsafe { clang_createIndex(0, 0) };
        Ok(Self { index, headers })
    }
}

impl Drop for Clang {
    fn drop(&mut self) {
        // SAFETY: every unit borrows `self`, so none is left.
        unsafe { clang_disposeIndex(self.index) }
    }
}

/// The 14 of "Debian clang version 14.0.6".
fn major_version() -> Option<u32> {
    // SAFETY: the function is in the library that this thread has loaded, and its string is ours.
    let text =
        clang_getClangVersion::is_loaded().then(|| unsafe { take(clang_getClangVersion()) })?;
    text.split_once("version ")?
        .1
        .split('.')
        .next()?
        .parse()
        .ok()
}

/// Clang keeps its headers in `lib/clang/VERSION/include`, and packagers put the library in `lib`,
/// in a folder inside that, or in a folder beside it.
fn headers(library: &Path, version: u32) -> Option<PathBuf> {
    let library = library.canonicalize().ok()?;
    let version = version.to_string();
    let is_this_version = |folder: &PathBuf| {
        let name = folder.file_name().and_then(|name| name.to_str());
        name.and_then(|name| name.split('.').next()) == Some(&version)
    };
    (library.ancestors().skip(1).take(2))
        .flat_map(|folder| [folder.join("clang"), folder.join("lib").join("clang")])
        .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
        .map(|entry| entry.path())
        .filter(is_this_version)
        .map(|folder| folder.join("include"))
        .find(|folder| folder.join("opencl-c.h").exists())
}
