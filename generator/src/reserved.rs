//! The names that generated items must leave alone.

/// What generated files import or take from the prelude.
pub(crate) const IMPORTED: &[&str] = &[
    "CStr", "Default", "Error", "Option", "Query", "Result", "String", "Table", "Vec", "Version",
    "bool", "c_char", "c_void", "core", "f32", "f64", "i8", "i16", "i32", "i64", "isize",
    "marshal", "str", "sys", "u8", "u16", "u32", "u64", "usize",
];

/// The hand-written items of `sys`.
pub(crate) const IN_SYS: &[&str] = &[
    "Functions",
    "Origin",
    "PlatformTable",
    "functions",
    "library",
    "link",
    "linked_symbol",
    "load",
    "load_library",
    "load_with",
    "platforms",
];

/// The hand-written types at the crate's root.
pub(crate) const IN_ROOT: &[&str] = &[
    "Acquired",
    "After",
    "Allocator",
    "ArgList",
    "Borrows",
    "Buffer",
    "Bytes",
    "CacheOutcome",
    "Color",
    "CommandBuffer",
    "Commands",
    "ContextBuilder",
    "DeviceReport",
    "Dimensions",
    "ErrorKind",
    "Extension",
    "GlContext",
    "Image",
    "ImageRegion",
    "ImageShape",
    "Kernel",
    "KernelArg",
    "KernelArgs",
    "Local",
    "Mapped",
    "MappedImage",
    "MappedImageMut",
    "MappedMut",
    "NdRange",
    "Nullable",
    "Options",
    "PciAddress",
    "PinnedVec",
    "Pipe",
    "Platform",
    "Pool",
    "Profile",
    "ProgramCache",
    "QueryValue",
    "Recording",
    "Rect",
    "Scalar",
    "Scope",
    "Scoped",
    "Staging",
    "Storage",
    "Svm",
    "Transfer",
    "UserEvent",
    "Usm",
    "UsmKind",
    "Uuid",
    "Vector16",
    "Vector2",
    "Vector3",
    "Vector4",
    "Vector8",
    "WithEvent",
    "WorkSize",
];

/// The locals of generated functions, and the functions that they call by a bare name.
pub(crate) const LOCALS: &[&str] = &[
    "check",
    "size_of_val",
    "code",
    "dimensions",
    "driver",
    "input",
    "it",
    "place",
    "query",
    "raw",
    "result",
    "room",
    "used",
];

#[cfg(test)]
mod tests {
    use super::{IMPORTED, IN_ROOT};
    use syn::{Item, UseTree};

    fn exported_types(tree: &UseTree, names: &mut Vec<String>) {
        match tree {
            UseTree::Path(path) => exported_types(&path.tree, names),
            UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|item| exported_types(item, names)),
            UseTree::Name(name) => names.push(name.ident.to_string()),
            _ => {}
        }
    }

    #[test]
    fn every_type_at_the_root_is_reserved() {
        let root =
            syn::parse_file(include_str!("../../generated-bindings/src/objects/mod.rs")).unwrap();
        let mut names = Vec::new();
        for item in &root.items {
            if let Item::Use(item) = item {
                exported_types(&item.tree, &mut names);
            }
        }
        assert!(names.contains(&"Buffer".to_owned()));
        names.retain(|name| {
            name.starts_with(char::is_uppercase) && ![IMPORTED, IN_ROOT].concat().contains(&&**name)
        });
        assert_eq!(names, [""; 0], "add these to IN_ROOT");
    }
}
