//! The features of the crate's manifest.

use crate::context::Context;
use clbind_registry::api::OwnerId;

pub(crate) fn features(cx: &Context) -> String {
    let owners = &cx.api.owners;
    let quoted = |id: OwnerId| format!("\"{}\"", cx.feature(id));
    let optional = || {
        owners
            .iter()
            .filter(|(id, _)| !owners.is_base(*id) && !cx.api.omitted.contains(id))
    };
    let newest = optional()
        .filter(|(_, owner)| owner.version.is_some())
        .last();
    let mut text = format!(
        "default = [{}]\n",
        newest.map_or(String::new(), |(id, _)| quoted(id))
    );
    for (id, owner) in optional() {
        let direct: Vec<_> = owners
            .without_implied(owner.implies.iter().copied())
            .into_iter()
            .map(quoted)
            .collect();
        text += &format!("{} = [{}]\n", cx.feature(id), direct.join(", "));
    }
    text += "all-extensions = [\n";
    for (id, _) in optional().filter(|(_, owner)| owner.version.is_none()) {
        text += &format!("    {},\n", quoted(id));
    }
    text + "]\n"
}
