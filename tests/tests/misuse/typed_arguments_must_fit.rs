//! Giving a generated kernel anything but its own arguments.

#[path = "../drivers/typed/kernels.rs"]
mod kernels;

use clbind::{Buffer, Float3, Float4, Kernel, Local, Queue};
use kernels::motion::{AdvanceArgs, Kernels, Particle, SumMassesArgs};

fn a_buffer_of_a_wrong_type(particles: &mut Buffer<Particle>, forces: &Buffer<Float4>) {
    AdvanceArgs { particles, forces, dt: 0.1, count: 1 };
}

fn a_value_of_a_wrong_type(particles: &mut Buffer<Particle>, forces: &Buffer<Float3>) {
    AdvanceArgs { particles, forces, dt: 0.1f64, count: 1 };
}

fn a_missing_field(particles: &mut Buffer<Particle>, forces: &Buffer<Float3>) {
    AdvanceArgs { particles, forces, dt: 0.1 };
}

fn a_shared_borrow_of_an_output(particles: &Buffer<Particle>, forces: &Buffer<Float3>) {
    AdvanceArgs { particles, forces, dt: 0.1, count: 1 };
}

fn local_memory_of_a_wrong_type(r#in: &Buffer<Particle>, out: &mut Buffer<f32>) {
    SumMassesArgs { r#in, scratch: Local::<u32>::new(4), out };
}

fn another_kernels_arguments(queue: Queue, kernels: Kernels, arguments: SumMassesArgs) {
    let _ = unsafe { queue.launch(&kernels.advance, 1, arguments) };
}

fn a_tuple(queue: Queue, kernels: Kernels, particles: &mut Buffer<Particle>, forces: &Buffer<Float3>) {
    let _ = unsafe { queue.launch(&kernels.advance, 1, (particles, forces, 0.1f32, 1u32)) };
}

fn an_untyped_kernel(queue: Queue, kernel: Kernel, arguments: AdvanceArgs) {
    let _ = unsafe { queue.launch(&kernel, 1, arguments) };
}

fn main() {}
