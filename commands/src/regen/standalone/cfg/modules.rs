//! Which files belong to a `mod` item.

use proc_macro2::{Delimiter, TokenTree};

/// The folder with the files of the modules that `file` declares.
pub fn folder_of(file: &str) -> &str {
    let ends = ["/lib.rs", "/mod.rs", ".rs"];
    let folder = ends.iter().find_map(|end| file.strip_suffix(end));
    folder.unwrap_or(file)
}

/// Whether `file` is the module whose folder is `folder`, or is inside it.
pub fn contains(folder: &str, file: &str) -> bool {
    let rest = file.strip_prefix(folder);
    rest.is_some_and(|rest| rest == ".rs" || rest.starts_with('/'))
}

/// The folder of the module, if `item` is a `mod` item with its attributes.
/// The item stands in `file`, in the module whose folder is `parent`.
pub fn declared(item: &[TokenTree], file: &str, parent: &str) -> Option<String> {
    let [
        before @ ..,
        TokenTree::Ident(keyword),
        TokenTree::Ident(name),
        _,
    ] = item
    else {
        return None;
    };
    (keyword == "mod").then(|| match before.iter().find_map(path_attribute) {
        Some(path) => {
            let (beside, _) = file.rsplit_once('/').unwrap_or_default();
            format!("{beside}/{}", folder_of(&path))
        }
        None => format!("{parent}/{}", name.to_string().trim_start_matches("r#")),
    })
}

/// The value of `[path = "..."]`.
fn path_attribute(token: &TokenTree) -> Option<String> {
    let TokenTree::Group(group) = token else {
        return None;
    };
    match &Vec::from_iter(group.stream())[..] {
        [TokenTree::Ident(key), _, TokenTree::Literal(path)]
            if key == "path" && group.delimiter() == Delimiter::Bracket =>
        {
            Some(path.to_string().trim_matches('"').to_owned())
        }
        _ => None,
    }
}
