//! Runs the commands as a user does, each time in a scratch copy of the checkout.

mod bad_input;
mod fetch;
mod khronos;
mod names;
mod regen;
mod scratch;
mod standalone;
mod subsets;

#[test]
fn every_command_has_help_with_an_example() {
    let scratch = scratch::Scratch::new();
    for command in ["regen", "fetch", "diff"] {
        let help = scratch.succeeds(&format!("{command} --help"));
        assert!(
            help.contains(&format!("Examples:\n  cargo xtask {command}")),
            "{help}"
        );
    }
}
