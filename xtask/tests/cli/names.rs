//! A registry whose names are those of the crate's hand-written items and modules.

use crate::scratch::{LOCK, Scratch};

/// `cl_Float4` would be called `Float4`, as one of the vectors is. The other types, and the command's
/// parameters, are named after the modules that generated files import and an item of `sys`.
const ADDITIONS: &str = "
struct cl_Float4 { cl_uint lanes; }
struct cl_buffer { cl_uint handle; }
struct cl_handle { cl_uint info; }
struct cl_info { cl_uint state; }
struct cl_marshal { cl_uint property; }
struct cl_property { cl_uint marshal; }
struct cl_extension { cl_uint handle; }
struct cl_state { cl_uint extension; }
typedef cl_uint platforms
command cl_int clWeaveACME(cl_context handle, const cl_info* info, const cl_marshal* marshal, \
    const cl_property* property, const cl_extension* extension, const cl_state* state, platforms traced);
extension cl_acme_weave
  require
    use cl_Float4
    use cl_buffer
    use cl_extension
    use cl_handle
    use cl_state
    use platforms
    use clWeaveACME
end
";

/// A checkout with the crate of that registry in `out`.
fn generated() -> Scratch {
    let scratch = Scratch::new();
    let lock = scratch.read(LOCK);
    let lock = lock.strip_suffix("end\n").unwrap();
    scratch.write("acme.lock", [lock, ADDITIONS].concat());
    scratch.write("acme.toml", "format = 1\ncommands.clWeaveACME = {}");
    scratch.succeeds(
        "regen --registry acme.lock --overlay acme.toml --out out --api 1.1 --extensions cl_acme_weave",
    );
    scratch
}

#[test]
fn generated_items_give_way_to_hand_written_ones() {
    let scratch = generated();
    let structs = scratch.read("out/src/generated/structs/cl_acme_weave.rs");
    for name in ["Float4_", "Buffer_", "Extension_", "Handle", "State"] {
        assert!(
            structs.contains(&format!("pub struct {name} ")),
            "{name} in\n{structs}"
        );
    }
    let sys = scratch.read("out/src/generated/sys/cl_acme_weave.rs");
    assert!(sys.contains("pub type platforms_ ="), "{sys}");
}

#[test]
#[ignore = "thorough: it compiles a crate"]
fn both_kinds_of_item_can_be_used() {
    let scratch = generated();
    scratch.write(
        "out/examples/user.rs",
        "fn main() {
            let _ = (clbind::Float4::new([0.0; 4]), clbind::Float4_::default().lanes);
            let _ = (clbind::sys::platforms, clbind::sys::platforms_::MAX);
            let _ = clbind::ext::AcmeWeave::weave;
        }",
    );
    scratch.cargo("out", "check --example user --features trace");
}
