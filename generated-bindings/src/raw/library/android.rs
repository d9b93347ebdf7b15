//! Libraries that hand out their functions instead of exporting them, as on Pixel phones.

use super::Resolver;
use std::ffi::{c_char, c_void};

/// Asks the library behind `exported` for its functions, if it is of that kind.
///
/// # Safety
/// `exported` must give the symbols of an OpenCL library that stays loaded.
pub(super) unsafe fn through_lookup_function(exported: Resolver) -> Resolver {
    type Enable = unsafe extern "C" fn();
    type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;
    let enable = exported(c"enableOpenCL");
    let lookup = exported(c"loadOpenCLPointer");
    if enable.is_null() || lookup.is_null() {
        return exported;
    }
    // SAFETY: an OpenCL library that has these two symbols has them with these signatures.
    let lookup = unsafe {
        std::mem::transmute::<*mut c_void, Enable>(enable)();
        std::mem::transmute::<*mut c_void, Lookup>(lookup)
    };
    // SAFETY: the library has been enabled and stays loaded, and the name is a C string.
    Box::new(move |name| unsafe { lookup(name.as_ptr()) })
}

#[cfg(test)]
mod tests {
    use super::through_lookup_function;
    use std::ffi::{CStr, c_char, c_void};
    use std::ptr::{null_mut, without_provenance_mut};
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    static IS_ENABLED: AtomicBool = AtomicBool::new(false);

    extern "C" fn enable() {
        IS_ENABLED.store(true, SeqCst);
    }

    /// Gives the length of the name as its address, once it is enabled.
    unsafe extern "C" fn lookup(name: *const c_char) -> *mut c_void {
        // SAFETY: the resolver passes a C string.
        let length = unsafe { CStr::from_ptr(name) }.count_bytes();
        without_provenance_mut(length * usize::from(IS_ENABLED.load(SeqCst)))
    }

    #[test]
    fn a_library_with_a_lookup_function_is_enabled_and_asked() {
        let exported = |name: &CStr| match name.to_bytes() {
            b"enableOpenCL" => enable as *mut c_void,
            b"loadOpenCLPointer" => lookup as *mut c_void,
            _ => null_mut(),
        };
        // SAFETY: the two functions have the signatures of their names.
        let resolve = unsafe { through_lookup_function(Box::new(exported)) };
        assert_eq!(resolve(c"clFlush").addr(), 7);
    }

    #[test]
    fn any_other_library_keeps_its_symbols() {
        let exported = |name: &CStr| without_provenance_mut(usize::from(name == c"clFlush"));
        // SAFETY: no function of it is called.
        let resolve = unsafe { through_lookup_function(Box::new(exported)) };
        assert_eq!(resolve(c"clFlush").addr(), 1);
    }
}
