//! Drops particles onto a floor. The structs, the enum and the kernel's arguments are generated from
//! `kernels/particles.cl` and its header, so no layout is written twice.

mod kernels;

use clbind::{Float3, Queue};
use kernels::particles::{AdvanceArgs, AdvanceKernel, Floor, Kernels, Particle, World};

const GRAVITY: f32 = 9.81;
const SECONDS: f32 = 3.0;

fn main() -> clbind::Result<()> {
    drop_and_bounce(100_000, 1000)
}

/// Drops `count` particles from between one and two metres, and follows them in so many steps.
pub fn drop_and_bounce(count: usize, steps: usize) -> clbind::Result<()> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    let kernels = Kernels::build(&context)?;

    let heights = Vec::from_iter((0..count).map(|i| 1.0 + i as f32 / count as f32));
    let at_rest = |&height: &f32| Particle {
        position: Float3::new([0.0, 0.0, height]),
        ..Default::default()
    };
    let mut particles = context.buffer_from(&Vec::from_iter(heights.iter().map(at_rest)))?;
    let world = World {
        gravity: Float3::new([0.0, 0.0, -GRAVITY]),
        floor_kind: Floor::ELASTIC,
        ..Default::default()
    };

    let work = count.next_multiple_of(AdvanceKernel::WORK_GROUP_SIZE[0]);
    for _ in 0..steps {
        let arguments = AdvanceArgs {
            particles: &mut particles,
            count: count as u32,
            world,
            dt: SECONDS / steps as f32,
        };
        // SAFETY: each work item below `count` touches its own particle, and the others none.
        unsafe { queue.launch(&kernels.advance, work, arguments)? };
    }

    // An elastic floor takes no energy, so each particle could still rise to where it started.
    let particles = queue.read_vec(&particles)?;
    for (particle, height) in particles.iter().zip(heights) {
        let reach = particle.position[2] + particle.velocity[2].powi(2) / (2.0 * GRAVITY);
        assert!((reach - height).abs() < 0.01, "{particle:?}");
        assert!(matches!(particle.bounces, 2 | 3), "{particle:?}");
    }
    let bounces: u32 = particles.iter().map(|particle| particle.bounces).sum();
    println!("{count} particles bounced {bounces} times in {SECONDS} s");
    Ok(())
}
