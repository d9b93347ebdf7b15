use crate::{context::Context, layout::Layout};
pub(crate) fn add(_: &Context, _: &mut Layout) {}
