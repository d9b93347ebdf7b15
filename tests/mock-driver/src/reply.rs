//! Answers to `clGet*Info` queries, and lists returned by count.

use bytemuck::NoUninit;
use clbind::sys::*;

use crate::Call;
use crate::call::write_list;
use crate::state::{Outcome, State, require};

pub(crate) struct Reply {
    bytes: Vec<u8>,
    fixed_size: bool,
}

pub(crate) fn value<T: NoUninit>(value: T) -> Reply {
    Reply {
        fixed_size: true,
        ..list(&[value])
    }
}

pub(crate) fn boolean(truth: bool) -> Reply {
    value(cl_bool::from(truth))
}

pub(crate) fn list<T: NoUninit>(items: &[T]) -> Reply {
    Reply {
        bytes: bytemuck::cast_slice(items).to_vec(),
        fixed_size: false,
    }
}

pub(crate) fn text(text: &str) -> Reply {
    list(format!("{text}\0").as_bytes())
}

/// Serves an info query: with the test's reply if it set one, else with that of `answer`.
pub(crate) fn info(
    state: &mut State,
    call: &Call,
    answer: fn(&mut State, &Call, usize, cl_uint) -> Outcome<Reply>,
) -> Outcome {
    let query = call.get("param_name") as cl_uint;
    let reply = match state.replies.get(&query) {
        Some(bytes) => list(&bytes.clone()?),
        None => answer(state, call, call.arguments[0].value as usize, query)?,
    };
    let mut size = reply.bytes.len();
    match call.get("param_value") {
        0 if reply.fixed_size && state.config.zero_size_probes => size = 0,
        0 => {}
        address => {
            require(call.get("param_value_size") >= size, CL_INVALID_VALUE)?;
            write_list(address, &reply.bytes);
        }
    }
    call.put("param_value_size_ret", size);
    Ok(0)
}

/// Serves a call that ends in a capacity, an array and a place for the count.
pub(crate) fn enumerate<T: Copy>(call: &Call, items: &[T]) -> Outcome {
    let [.., capacity, array, count] = &call.arguments[..] else {
        panic!("{} lists nothing", call.command);
    };
    require(array.value == 0 || capacity.value > 0, CL_INVALID_VALUE)?;
    let fitting = items.len().min(capacity.value as usize);
    write_list(array.value as usize, &items[..fitting]);
    call.put(count.name, items.len() as cl_uint);
    Ok(0)
}
