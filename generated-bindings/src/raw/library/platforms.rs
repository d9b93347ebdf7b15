//! Lists the platforms and gives each a table with only the functions that it really has.

use super::{Library, Origin, loaded, reply};
use crate::sys::{self, Functions, cl_device_type, cl_platform_id};
use crate::{Result, Version};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

/// `CL_PLATFORM_NOT_FOUND_KHR`: loaders return it whether or not that extension is compiled in.
const NO_DRIVER: i32 = -1001;

/// One platform and the functions that may be called on its objects.
#[derive(Debug)]
pub struct PlatformTable {
    /// The platform's handle.
    pub id: cl_platform_id,
    /// The OpenCL version that the platform reports; 1.0 if its string has none.
    pub version: Version,
    /// Core commands up to that version, and those of the extensions that the platform or one of
    /// its devices advertises. An extension's revision is not checked here.
    pub functions: Functions,
}

// SAFETY: a platform handle is an identifier that any thread may use.
unsafe impl Send for PlatformTable {}
// SAFETY: as above, and the table never changes.
unsafe impl Sync for PlatformTable {}

/// Every platform with its table; empty when the loader finds no driver.
///
/// A platform that does not tell its version is left out, unless that holds for all.
pub fn platforms() -> Result<&'static [PlatformTable]> {
    static PLATFORMS: OnceLock<Vec<PlatformTable>> = OnceLock::new();
    // Several drivers crash when two threads enumerate for the first time.
    static FIRST_ENUMERATION: Mutex<()> = Mutex::new(());
    if PLATFORMS.get().is_none() {
        let _alone = FIRST_ENUMERATION.lock();
        if PLATFORMS.get().is_none() {
            let tables = enumerate(loaded()?)?;
            PLATFORMS.get_or_init(|| tables);
        }
    }
    Ok(PLATFORMS.get().map_or(&[], Vec::as_slice))
}

fn enumerate(library: &Library) -> Result<Vec<PlatformTable>> {
    let cl = &library.functions;
    // SAFETY: handles are plain pointers, and the driver gets the room that it is told of.
    let ids =
        unsafe { reply::handles(&|room, ids, count| cl.clGetPlatformIDs(room, ids.cast(), count)) };
    let mut tables = Vec::new();
    let mut failure = None;
    for id in &empty_on(NO_DRIVER, ids)? {
        // SAFETY: the library has just listed this platform.
        let table = || unsafe { PlatformTable::new(library, id.cast()) };
        // The list is kept for good, so one failed call must not take a platform out of it.
        match table().or_else(|_| table()) {
            Ok(table) => tables.push(table),
            Err(error) => failure = Some(error),
        }
    }
    match failure {
        Some(error) if tables.is_empty() => Err(error),
        _ => Ok(tables),
    }
}

impl PlatformTable {
    /// # Safety
    /// `id` must be one of `library`'s platforms.
    unsafe fn new(library: &Library, id: cl_platform_id) -> Result<Self> {
        let cl = &library.functions;
        // SAFETY: the caller has promised that `id` is a platform of this library.
        let text = unsafe { platform_text(cl, id, sys::CL_PLATFORM_VERSION)? };
        let version = Version::find_in(&text).unwrap_or(Version::new(1, 0, 0));
        // Listing devices starts them up, so it waits until an extension feature needs it.
        let mut advertised = None;
        let mut lookup = |name: &'static CStr, origin| {
            // SAFETY: `id` is a platform of this library, and has just reported that version.
            let from_driver = || unsafe { driver_address(library, id, version, name) };
            let exported = || (library.resolve)(name);
            match origin {
                Origin::Core(since) if since > version => null_mut(),
                // Loaders lag behind: a driver can have a core command that its loader lacks.
                Origin::Core(_) => or_else(exported(), &from_driver),
                // ocl-icd gives its own commands only through the lookup that names no platform.
                Origin::Library => or_else(exported(), &|| {
                    // SAFETY: the name is a C string.
                    unsafe { cl.clGetExtensionFunctionAddress(name.as_ptr()) }.unwrap_or(null_mut())
                }),
                Origin::Extension(names) => {
                    // SAFETY: the caller has promised that `id` is a platform of this library.
                    let list = advertised.get_or_insert_with(|| unsafe { extensions(cl, id) });
                    let mut list = list.split_ascii_whitespace();
                    match list.any(|name| names.contains(&name)) {
                        true => or_else(from_driver(), &exported),
                        false => null_mut(),
                    }
                }
            }
        };
        // SAFETY: each address is the library's or the driver's own answer for that name.
        let functions = unsafe { Functions::load(&mut lookup) };
        Ok(Self {
            id,
            version,
            functions,
        })
    }

    /// The driver's address for the extension function `name`, or null.
    ///
    /// An address alone does not show that the extension is supported.
    #[doc(
        alias = "clGetExtensionFunctionAddressForPlatform",
        alias = "clGetExtensionFunctionAddress"
    )]
    #[inline]
    pub fn function_address(&self, name: &CStr) -> *mut c_void {
        // The fields are public, so only the table that the library gave is trusted.
        let listed = platforms()
            .unwrap_or(&[])
            .iter()
            .find(|table| table.id == self.id);
        match (loaded(), listed) {
            // SAFETY: the platform is one that this library listed.
            (Ok(library), Some(table)) => unsafe {
                driver_address(library, table.id, table.version, name)
            },
            _ => null_mut(),
        }
    }

    /// The platform's devices of the given types; empty if it has none.
    ///
    /// # Safety
    /// `id` must be a platform of `cl`.
    pub(crate) unsafe fn device_ids(
        cl: &Functions,
        id: cl_platform_id,
        types: cl_device_type,
    ) -> Result<Vec<*mut c_void>> {
        // Drivers start their devices on the first listing, and not all guard that against threads.
        static LISTING: Mutex<()> = Mutex::new(());
        let _alone = LISTING.lock();
        // SAFETY: the caller has promised that `id` is a platform of `cl`, and the driver gets the room
        // that it is told of.
        let ids = unsafe {
            reply::handles(&|room, ids, count| {
                cl.clGetDeviceIDs(id, types, room, ids.cast(), count)
            })
        };
        empty_on(sys::CL_DEVICE_NOT_FOUND, ids)
    }
}

fn empty_on(code: i32, list: Result<Vec<*mut c_void>>) -> Result<Vec<*mut c_void>> {
    match list {
        Err(error) if error.code() == Some(crate::ErrorCode::from_raw(code)) => Ok(Vec::new()),
        other => other,
    }
}

#[inline]
fn or_else(address: *mut c_void, other: &dyn Fn() -> *mut c_void) -> *mut c_void {
    if address.is_null() { other() } else { address }
}

/// # Safety
/// `id` must be a platform of `cl`.
#[inline]
unsafe fn platform_text(
    cl: &Functions,
    id: cl_platform_id,
    query: sys::cl_platform_info,
) -> Result<String> {
    // SAFETY: the caller has promised that `id` is a platform of `cl`, and the driver gets the room
    // that it is told of.
    unsafe { reply::text(&|room, place, size| cl.clGetPlatformInfo(id, query, room, place, size)) }
}

/// The extensions of the platform and of all its devices, in one string.
///
/// A platform whose devices cannot be listed is still a platform, with the extensions that it has told.
///
/// # Safety
/// `id` must be a platform of `cl`.
unsafe fn extensions(cl: &Functions, id: cl_platform_id) -> String {
    let mut list = String::new();
    // SAFETY: the caller has promised that `id` is a platform of `cl`, the devices are those that it has
    // just listed, and the driver gets the room that it is told of.
    let mut add_all = || unsafe {
        list.push(' ');
        list += &platform_text(cl, id, sys::CL_PLATFORM_EXTENSIONS)?;
        for device in &PlatformTable::device_ids(cl, id, sys::CL_DEVICE_TYPE_ALL)? {
            list.push(' ');
            list += &reply::text(&|room, place, size| {
                cl.clGetDeviceInfo(device.cast(), sys::CL_DEVICE_EXTENSIONS, room, place, size)
            })?;
        }
        Ok(())
    };
    // The table is kept for good, so one failed call must not take extensions out of it.
    let _: Result<()> = add_all().or_else(|_: crate::Error| add_all());
    list
}

/// # Safety
/// `id` must be one of `library`'s platforms, of that `version`.
unsafe fn driver_address(
    library: &Library,
    id: cl_platform_id,
    version: Version,
    name: &CStr,
) -> *mut c_void {
    // Looked up by name: extension features need it even when `cl12` is off.
    let per_platform = (library.resolve)(c"clGetExtensionFunctionAddressForPlatform");
    // SAFETY: the signature is that command's, and the platform is new enough to have it.
    unsafe {
        if version >= Version::new(1, 2, 0) && !per_platform.is_null() {
            type Lookup = unsafe extern "system" fn(cl_platform_id, *const c_char) -> *mut c_void;
            std::mem::transmute::<*mut c_void, Lookup>(per_platform)(id, name.as_ptr())
        } else {
            library
                .functions
                .clGetExtensionFunctionAddress(name.as_ptr())
                .unwrap_or(null_mut())
        }
    }
}
