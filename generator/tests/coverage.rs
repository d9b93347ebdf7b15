//! How much of the pinned registry is typed. An upgrade may raise these figures.

use clbind_registry::api::{Gap, Implementer};
use clbind_registry::{Api, Lock, Overlay, Strictness};
use std::collections::HashSet;

#[test]
fn the_overlay_covers_the_pinned_registry() {
    let registry = Lock::parse("cl.lock", include_bytes!("../../registry/cl.lock"))
        .unwrap()
        .registry;
    let api = Api::resolve(&registry, &Overlay::built_in().unwrap(), Strictness::Pinned).unwrap();

    assert!(
        registry
            .constants
            .keys()
            .all(|name| api.constants.contains_key(name))
    );
    assert!(registry.commands.keys().eq(api.commands.keys()));
    let queries = api.queries.values().flat_map(|command| &command.queries);
    assert!(
        queries
            .map(|query| &query.constant)
            .collect::<HashSet<_>>()
            .len()
            >= 425
    );
    assert!(api.records.len() >= 18);
    assert!(!api.gaps.iter().any(|gap| matches!(gap, Gap::Command(_))));
    let not_for_applications =
        |implementer| matches!(implementer, Some(Implementer::Driver | Implementer::Layer));
    assert!(
        api.wrappers
            .keys()
            .all(|name| !not_for_applications(api.commands[name].implementer))
    );
    let errors = &api.groups["cl_error_code"].members;
    assert!(errors.len() >= 115 && errors.iter().all(|error| error.description.is_some()));
}
