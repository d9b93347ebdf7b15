//! OpenCL through its C functions alone, on handles that clbind has made.

/// Calls the C function of that name from a table, and checks the status that it returns.
///
/// Every use passes live handles, and memory that is valid for the sizes beside it until it has waited.
macro_rules! c {
    ($cl:expr => $function:ident($($argument:expr),* $(,)?)) => {{
        let status = c!(@call $cl => $function($($argument),*));
        assert!(status == 0, "{} failed with {status}", stringify!($function));
    }};
    // For those that return an object, and their status through a last parameter.
    (new $cl:expr => $function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = c!(@call $cl => $function($($argument,)* &mut status));
        assert!(status == 0, "{} failed with {status}", stringify!($function));
        made
    }};
    (@call $cl:expr => $function:ident($($argument:expr),*)) => {{
        let function = $cl.$function.expect(stringify!($function));
        // SAFETY: see above.
        unsafe { function($($argument),*) }
    }};
}
pub(crate) use c;

/// A `clEnqueue*` command on a [`Rig`](crate::rig::Rig)'s queue, without wait list or event.
macro_rules! enqueue {
    ($($new:ident)? [$rig:expr] $function:ident($($argument:expr),* $(,)?)) => {
        $crate::plain::c!($($new)? $rig.cl => $function(
            $rig.queue.as_raw(), $($argument,)* 0, std::ptr::null(), std::ptr::null_mut()
        ))
    };
}
pub(crate) use enqueue;
