//! What an imported object tells of its OpenGL origin.

use clbind::sys::*;

use crate::Call;
use crate::reply::{Reply, value};
use crate::state::{Outcome, State};

pub(super) fn object_info(state: &mut State, call: &Call) -> Outcome {
    let origin = state.origin(call.get("memobj"));
    let name = origin.find("bufobj|renderbuffer|texture");
    let name = name.ok_or(CL_INVALID_GL_OBJECT)?;
    let kind = match name.name {
        "bufobj" => CL_GL_OBJECT_BUFFER,
        "renderbuffer" => CL_GL_OBJECT_RENDERBUFFER,
        _ => CL_GL_OBJECT_TEXTURE2D,
    };
    call.put("gl_object_type", kind);
    call.put("gl_object_name", name.value as cl_GLuint);
    Ok(0)
}

pub(super) fn texture_info(
    state: &mut State,
    _: &Call,
    handle: usize,
    query: u32,
) -> Outcome<Reply> {
    let parameter = match query {
        CL_GL_TEXTURE_TARGET => "target",
        CL_GL_MIPMAP_LEVEL => "miplevel",
        _ => return Err(CL_INVALID_VALUE),
    };
    let given = state.origin(handle).find(parameter);
    Ok(value(given.ok_or(CL_INVALID_GL_OBJECT)?.value as u32))
}
