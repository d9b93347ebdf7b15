//! Finds the OpenCL library and fills its table of functions.

#[cfg(any(target_os = "android", test))]
mod android;
mod platforms;
pub(crate) mod reply;

pub use platforms::{PlatformTable, platforms};

use crate::raw::error::refuse;
use crate::sys::Functions;
use crate::{Result, Version};
use std::ffi::{CStr, OsStr, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

/// Who defines a command, which decides where its address may be looked up.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// Core OpenCL, from this version on.
    Core(Version),
    /// An extension, present when a driver advertises any of these names.
    Extension(&'static [&'static str]),
    /// The library itself: a loader or a layer, which no driver advertises.
    Library,
}

type Resolver = Box<dyn Fn(&CStr) -> *mut c_void + Send + Sync>;

struct Library {
    resolve: Resolver,
    functions: Functions,
}

// Never unloaded: driver threads and exit handlers run code in it until the process ends.
static LIBRARY: OnceLock<Library> = OnceLock::new();

/// The functions that the OpenCL library exports, loading it on first use.
///
/// A loader passes a call on to the driver even when the driver is too old to have it, so prefer
/// the tables of [`platforms`]. `CLBIND_LIBRARY` names a library to load instead of the usual ones.
#[inline]
pub fn library() -> Result<&'static Functions> {
    Ok(&loaded()?.functions)
}

/// Makes clbind use the library at `path`. Call it before anything else in the crate.
///
/// # Safety
/// The file must be an OpenCL library: loading it runs its code.
#[inline]
pub unsafe fn load_library(path: &OsStr) -> Result<()> {
    // SAFETY: the caller has promised that the file is an OpenCL library, so its symbols are OpenCL's.
    unsafe { install(open_first(&[path])?) }
}

/// Makes clbind ask `resolve` for each function's address. Call it before anything else in the crate.
///
/// # Safety
/// `resolve` must return null or the OpenCL function of that name, valid until the process ends.
pub unsafe fn load_with(
    resolve: impl Fn(&CStr) -> *mut c_void + Send + Sync + 'static,
) -> Result<()> {
    // SAFETY: `install` asks of `resolve` exactly what this function's caller has promised.
    unsafe { install(Box::new(resolve)) }
}

/// # Safety
/// As for [`load_with`].
#[inline]
unsafe fn install(resolve: Resolver) -> Result<()> {
    // SAFETY: the caller has promised that `resolve` gives OpenCL's functions, valid for good.
    match LIBRARY.set(unsafe { Library::new(resolve) }) {
        Ok(()) => Ok(()),
        Err(_) => refuse!(InvalidInput, "an OpenCL library is already in use"),
    }
}

fn loaded() -> Result<&'static Library> {
    if let Some(library) = LIBRARY.get() {
        return Ok(library);
    }
    let resolve = default_resolver()?;
    // SAFETY: the addresses come from the system's OpenCL library, which stays loaded.
    Ok(LIBRARY.get_or_init(|| unsafe { Library::new(resolve) }))
}

impl Library {
    /// # Safety
    /// As for [`load_with`].
    #[inline]
    unsafe fn new(resolve: Resolver) -> Self {
        // SAFETY: the caller has promised that each address is null or the function of that name, so
        // it has the signature of its slot.
        let functions = unsafe { Functions::load(&mut |name, _| resolve(name)) };
        Self { resolve, functions }
    }
}

#[cfg(feature = "link")]
#[inline]
fn default_resolver() -> Result<Resolver> {
    Ok(Box::new(crate::sys::linked_symbol))
}

#[cfg(not(feature = "link"))]
fn default_resolver() -> Result<Resolver> {
    // Android blocks absolute paths, so its names are bare. macOS loads the framework from a cache of the
    // system's, so the path need not exist.
    let usual: &[&OsStr] = if cfg!(windows) {
        &["OpenCL.dll".as_ref()]
    } else if cfg!(target_vendor = "apple") {
        &["/System/Library/Frameworks/OpenCL.framework/OpenCL".as_ref()]
    } else if cfg!(target_os = "android") {
        &[
            "libOpenCL.so".as_ref(),
            "libOpenCL-pixel.so".as_ref(),
            "libOpenCL-car.so".as_ref(),
            "libGLES_mali.so".as_ref(),
            "libmali.so".as_ref(),
            "libPVROCL.so".as_ref(),
        ]
    } else {
        &["libOpenCL.so.1".as_ref(), "libOpenCL.so".as_ref()]
    };
    // SAFETY: these names are the system's OpenCL library, or the one that the user configured.
    unsafe {
        match std::env::var_os("CLBIND_LIBRARY") {
            Some(path) if !path.is_empty() => open_first(&[&path]),
            _ => preloaded().map_or_else(|| open_first(usual), Ok),
        }
    }
}

/// The OpenCL that the process has already. Oclgrind and call tracers preload theirs, and a library
/// opened by name would bypass them, or mix its objects with theirs.
#[cfg(not(feature = "link"))]
fn preloaded() -> Option<Resolver> {
    #[cfg(target_os = "linux")]
    return resolver_of(libloading::os::unix::Library::this().into());
    #[cfg(not(target_os = "linux"))]
    None
}

/// Looks functions up in `library`, if that is an OpenCL library.
fn resolver_of(library: libloading::Library) -> Option<Resolver> {
    let library = std::mem::ManuallyDrop::new(library);
    // SAFETY: the symbol is only read as an address.
    let resolve = move |name: &CStr| match unsafe { library.get::<*mut c_void>(name) } {
        Ok(symbol) => *symbol,
        Err(_) => null_mut(),
    };
    let resolve: Resolver = Box::new(resolve);
    // SAFETY: the library is never unloaded, and was opened as an OpenCL library.
    #[cfg(target_os = "android")]
    let resolve = unsafe { android::through_lookup_function(resolve) };
    if resolve(c"clGetPlatformIDs").is_null() {
        return None;
    }
    Some(resolve)
}

/// # Safety
/// Each name must be absent or an OpenCL library.
unsafe fn open_first(names: &[&OsStr]) -> Result<Resolver> {
    let mut tried = String::new();
    for &name in names {
        // SAFETY: the caller has promised that a file of this name is an OpenCL library, whose start-up
        // code is sound to run.
        let reason = match unsafe { libloading::Library::new(name) } {
            Ok(library) => match resolver_of(library) {
                Some(resolve) => return Ok(resolve),
                None => String::from("it does not export clGetPlatformIDs"),
            },
            Err(error) => std::error::Error::source(&error)
                .unwrap_or(&error)
                .to_string(),
        };
        tried += &format!("\n  {}: {reason}", name.display());
    }
    let advice = if cfg!(target_os = "android") {
        "From Android 12 on, an app can load only the libraries that its manifest names, as in \
         <uses-native-library android:name=\"libOpenCL.so\" android:required=\"false\"/>."
    } else {
        "Install your GPU vendor's driver, or a CPU one (on Debian and Ubuntu: ocl-icd-libopencl1 and \
         pocl-opencl-icd), or set CLBIND_LIBRARY to the library's path."
    };
    refuse!(
        NoLibrary,
        "no OpenCL library could be loaded. Tried:{tried}\n{advice}"
    )
}
