//! Kernels through the code that `clbind-gen kernels` has written for them.

mod kernels;
mod pipe_kernels;
pub mod stale;
mod variants;

use crate::command_buffers::{RECORDS, record};
use crate::common::{CONTEXT, fails, launch, out_of_order_queue};
use crate::usm::USM;
use clbind::typed::{Build, Half, Null};
use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};
use kernels::kinds::*;
use kernels::motion::{AdvanceArgs, SumMassesArgs, SumMassesKernel};
use kernels::{computed, images, kinds, motion};
use std::sync::{Arc, LazyLock, Mutex};

pub const TESTS: &[DriverTest] = tests![
    structs_go_to_a_kernel_and_back,
    the_required_size_is_applied_and_local_memory_given,
    launches_are_ordered_and_take_options: OUT_OF_ORDER,
    a_launch_is_recorded: RECORDS,
    a_size_is_suggested: CL31,
    options_and_text_in_front_take_effect,
    a_program_comes_from_the_cache_and_is_still_confirmed: CL12,
    every_kind_of_field_has_the_devices_layout,
    a_pointer_takes_arrays_any_type_or_null,
    a_pointer_takes_svm: SVM,
    a_pointer_takes_usm: USM,
    a_pointer_to_half_takes_both_rust_types,
    keywords_and_34_parameters_arrive_in_order,
    constants_have_their_values_and_types,
    images_and_samplers_work: IMAGES,
    a_pipe_must_have_the_kernels_packets: PIPES,
    variants_have_their_own_types_and_share_the_rest: DOUBLES,
    an_include_named_by_a_macro_is_embedded,
    a_kernel_may_be_behind_any_pointer,
];

static MOTION: LazyLock<motion::Kernels> =
    LazyLock::new(|| motion::Kernels::build(&CONTEXT).unwrap());
static KINDS: LazyLock<kinds::Kernels> = LazyLock::new(|| kinds::Kernels::build(&CONTEXT).unwrap());

fn at_rest() -> Particle {
    Particle {
        mass: 2.0,
        ..Default::default()
    }
}

/// Where a particle at rest is after a step of 0.5 under the force (4, 8, 12).
fn position_after_a_step(kernels: &motion::Kernels) -> Result<[f32; 3]> {
    let queue = CONTEXT.queue()?;
    let mut particles = CONTEXT.buffer_from(&[at_rest(); 3])?;
    let forces = CONTEXT.buffer_from(&[Float3::new([4.0, 8.0, 12.0]); 3])?;
    let arguments = AdvanceArgs {
        particles: &mut particles,
        forces: &forces,
        dt: 0.5,
        count: 2,
    };
    launch!(queue, kernels.advance, 3, arguments)?;
    let particles = queue.read_vec(&particles)?;
    assert_eq!(particles[0], particles[1]);
    assert_eq!(particles[2], at_rest());
    Ok(*particles[1].position)
}

fn structs_go_to_a_kernel_and_back() -> TestResult {
    assert_eq!(position_after_a_step(&MOTION)?, [0.5, 1.0, 1.5]);
    Ok(())
}

fn the_required_size_is_applied_and_local_memory_given() -> TestResult {
    let queue = CONTEXT.queue()?;
    assert_eq!(SumMassesKernel::WORK_GROUP_SIZE, [4, 1, 1]);
    let particles = CONTEXT.buffer_from(&[at_rest(); 12])?;
    let mut sums = CONTEXT.buffer_zeroed(3)?;
    let arguments = SumMassesArgs {
        r#in: &particles,
        scratch: Local::new(4),
        out: &mut sums,
    };
    launch!(queue, MOTION.sum_masses, 12, arguments)?;
    assert_eq!(queue.read_vec(&sums)?, [8.0; 3]);
    Ok(())
}

fn digits(out: &mut dyn typed::Global<i32>) -> KeywordsArgs<'_> {
    KeywordsArgs {
        self_: out,
        r#type: 1,
        n_2: 2,
        n: 3,
        r#fn: 4,
    }
}

fn launches_are_ordered_and_take_options() -> TestResult {
    let queue = out_of_order_queue()?;
    let mut out = CONTEXT.buffer_from(&[0])?;
    let gate = CONTEXT.user_event()?;
    let launched = launch!(
        queue.after(&[&gate]).with_event(),
        KINDS.keywords,
        1,
        digits(&mut out)
    )?;
    let read = queue.read_async(&out, 0, vec![0])?;
    assert!(!launched.is_complete()?);
    gate.complete()?;
    assert_eq!(read.wait()?, [1234]);
    Ok(())
}

fn a_launch_is_recorded() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_from(&[0])?;
    let mut recording = record(&queue)?;
    launch!(recording, KINDS.keywords, 1, digits(&mut out))?;
    let commands = recording.finish()?;
    assert_eq!(queue.read_vec(&out)?, [0]);
    queue.replay(&commands)?;
    assert_eq!(queue.read_vec(&out)?, [1234]);
    Ok(())
}

fn a_size_is_suggested() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_from(&[0])?;
    // SAFETY: the arguments fit.
    let size = unsafe { queue.suggested_local_size(&KINDS.keywords, 1, digits(&mut out))? };
    assert_eq!(size, [1, 1, 1]);
    Ok(())
}

fn options_and_text_in_front_take_effect() -> TestResult {
    // The header of that branch was inactive when the code was generated.
    for build in [
        Build::new().options("-D WITH_DRAG"),
        Build::new().prelude("#define WITH_DRAG"),
    ] {
        let kernels = motion::Kernels::build_with(&CONTEXT, &build)?;
        assert_eq!(position_after_a_step(&kernels)?, [0.25, 0.5, 0.75]);
    }
    Ok(())
}

fn a_program_comes_from_the_cache_and_is_still_confirmed() -> TestResult {
    let folder = tempfile::tempdir()?;
    let cache = ProgramCache::open(folder.path())?;
    for _ in 0..2 {
        let kernels = motion::Kernels::build_with(&CONTEXT, &Build::new().cache(&cache))?;
        assert_eq!(position_after_a_step(&kernels)?, [0.5, 1.0, 1.5]);
    }
    assert_eq!(std::fs::read_dir(&folder)?.count(), 1);
    for _ in 0..2 {
        let swapped = Build::new().options("-DCHANGE=9").cache(&cache);
        let built = kernels::changes::Kernels::build_with(&CONTEXT, &swapped);
        fails(built, ErrorKind::Build, &["is `height`, and not `width`"]);
    }
    Ok(())
}

fn every_kind_of_field_has_the_devices_layout() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut nodes = CONTEXT.buffer_from(&[Node::default()])?;
    let word = Word::from_value(1.5);
    let arguments = FillNodeArgs {
        node: &mut nodes,
        operation: Operation::SUBTRACT,
        word,
    };
    // SAFETY: the kernel writes one node.
    unsafe { queue.launch_task(&KINDS.fill_node, arguments)? };

    let mut expected = Node {
        is_leaf: 1,
        weight: NodeWeight::from_weight(1.5),
        tight: Tight {
            tag: 0,
            lanes: Int4::new([1, 2, 3, 4]),
        },
        ..Default::default()
    };
    expected.keys[39] = -3;
    expected.edges[1].length = 0x3FC0;
    expected.roomy.side = 3;
    assert_eq!(queue.read_vec(&nodes)?, [expected]);
    assert_eq!(word.high(), 0x3FC0);
    assert_eq!(
        format!("{:?}", [Operation::PLUS, Operation(9)]),
        "[ADD, Operation(9)]"
    );
    Ok(())
}

fn first_byte(any: &dyn typed::Global<typed::Void>) -> Result<i32> {
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_from(&[0])?;
    launch!(
        queue,
        KINDS.first_byte,
        1,
        FirstByteArgs {
            any,
            unused: &Null,
            out: &mut out
        }
    )?;
    Ok(queue.read_vec(&out)?[0])
}

fn weighted_sum<M: Storage<Element = i32> + typed::Global<i32>>(
    rows: &dyn typed::Global<[i32; 3]>,
    mut sums: M,
) -> Result<Vec<i32>> {
    let queue = CONTEXT.queue()?;
    launch!(
        queue,
        KINDS.sum_rows,
        2,
        SumRowsArgs {
            rows,
            sums: &mut sums,
            step: 10
        }
    )?;
    queue.read_vec(&sums)
}

const ROWS: [[i32; 3]; 2] = [[1, 2, 3], [4, 5, 6]];

fn a_pointer_takes_arrays_any_type_or_null() -> TestResult {
    let rows = Arc::new(CONTEXT.buffer_from(&ROWS)?);
    assert_eq!(weighted_sum(&rows, CONTEXT.buffer_zeroed(2)?)?, [33, 69]);
    assert_eq!(first_byte(&rows)?, 1);
    assert_eq!(first_byte(&Some(CONTEXT.buffer_from(&[7u8])?))?, 7);
    assert_eq!(first_byte(&None::<Buffer<u8>>)?, -1);
    assert_eq!(first_byte(&Null)?, -1);
    Ok(())
}

fn a_pointer_takes_svm() -> TestResult {
    let rows = CONTEXT.svm_from(&ROWS)?;
    assert_eq!(weighted_sum(&rows, CONTEXT.svm_zeroed(2)?)?, [33, 69]);
    assert_eq!(first_byte(&rows)?, 1);
    Ok(())
}

fn a_pointer_takes_usm() -> TestResult {
    let rows = CONTEXT.usm_from(UsmKind::Host, &ROWS)?;
    assert_eq!(
        weighted_sum(&rows, CONTEXT.usm_zeroed(UsmKind::Host, 2)?)?,
        [33, 69]
    );
    assert_eq!(first_byte(&rows)?, 1);
    Ok(())
}

fn a_pointer_to_half_takes_both_rust_types() -> TestResult {
    let queue = CONTEXT.queue()?;
    let value = half::f16::from_f32(1.5);
    let own = CONTEXT.buffer_from(&[Half::from(value)])?;
    let of_the_crate = CONTEXT.buffer_from(&[value])?;
    for halves in [&own as &dyn typed::Global<Half>, &of_the_crate] {
        let mut out = CONTEXT.buffer_from(&[0.0])?;
        launch!(
            queue,
            KINDS.widen,
            1,
            WidenArgs {
                r#in: halves,
                out: &mut out
            }
        )?;
        assert_eq!(queue.read_vec(&out)?, [1.5]);
    }
    Ok(())
}

fn keywords_and_34_parameters_arrive_in_order() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_from(&[0])?;
    // A buffer that is shared can be written too, on purpose.
    let mut shared = &out;
    launch!(queue, KINDS.keywords, 1, digits(&mut shared))?;
    assert_eq!(queue.read_vec(&out)?, [1234]);

    #[rustfmt::skip]
    let arguments = ManyArgs {
        out: &mut out,
        a0: 100, a1: 0, a2: 0, a3: 0, a4: 0, a5: 0, a6: 0, a7: 0,
        b0: 0, b1: 0, b2: 0, b3: 0, b4: 0, b5: 0, b6: 0, b7: 0,
        c0: 0, c1: 0, c2: 0, c3: 0, c4: 0, c5: 0, c6: 0, c7: 0,
        d0: 0, d1: 0, d2: 0, d3: 0, d4: 0, d5: 0, d6: 0, d7: 20,
        last: 3,
    };
    launch!(queue, KINDS.many, 1, arguments)?;
    assert_eq!(queue.read_vec(&out)?, [123]);
    Ok(())
}

fn constants_have_their_values_and_types() -> TestResult {
    assert_eq!(
        (MASK, WIDE, AFTER_THE_BRACE),
        (0xFF00u32, 1i64 << 40, -7i32)
    );
    assert_eq!((HALF_TURN, GRAVITY), (std::f32::consts::PI, 9.81f32));
    assert_eq!([FIRST_SLOT, SECOND_SLOT], [2, 3]);
    Ok(())
}

fn images_and_samplers_work() -> TestResult {
    let queue = CONTEXT.queue()?;
    let kernels = images::Kernels::build(&CONTEXT)?;
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNSIGNED_INT8);
    let source = CONTEXT.image_from(format, [2, 1], &[[1u8, 2, 3, 4], [5, 6, 7, 8]])?;
    let mut mirrored = CONTEXT.image(format, [2, 1])?;
    let sampler = CONTEXT.sampler(false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    let arguments = images::MirrorArgs {
        r#in: &source,
        out: &mut mirrored,
        sampler: &sampler,
    };
    launch!(queue, kernels.mirror, 2, arguments)?;
    assert_eq!(
        queue.read_image_vec::<[u8; 4]>(&mirrored, ..)?,
        [[5, 6, 7, 8], [1, 2, 3, 4]]
    );

    // The dimensions are checked even where the driver tells only a typedef.
    let volume = CONTEXT.image(format, [2, 2, 2])?;
    let arguments = images::LookAtArgs { r#in: &volume };
    fails(
        launch!(queue, kernels.look_at, 2, arguments),
        ErrorKind::KernelArgument,
        &["image2d_t", "image3d_t"],
    );
    Ok(())
}

fn a_pipe_must_have_the_kernels_packets() -> TestResult {
    use pipe_kernels::pipes::{ConsumeArgs, Kernels, Packet, ProduceArgs};
    let queue = CONTEXT.queue()?;
    let kernels = Kernels::build(&CONTEXT)?;
    let pipe = CONTEXT.pipe::<Packet>(4)?;
    let mut out = CONTEXT.buffer_zeroed(1)?;
    launch!(queue, kernels.produce, 1, ProduceArgs { out: &pipe })?;
    launch!(
        queue,
        kernels.consume,
        1,
        ConsumeArgs {
            r#in: &pipe,
            out: &mut out
        }
    )?;
    assert_eq!(queue.read_vec(&out)?, [Packet { id: 7, weight: 0.5 }]);

    let other = CONTEXT.pipe::<u64>(4)?;
    let launched = launch!(queue, kernels.produce, 1, ProduceArgs { out: &other });
    fails(
        launched,
        ErrorKind::KernelArgument,
        &["a pipe whose packets are not", "Packet"],
    );
    Ok(())
}

fn variants_have_their_own_types_and_share_the_rest() -> TestResult {
    use variants::scale::{double, float};
    let queue = CONTEXT.queue()?;
    let span = float::Span { first: 1, count: 1 };

    let mut floats = CONTEXT.buffer_from(&[1.0f32; 2])?;
    let arguments = float::ScaleArgs {
        values: &mut floats,
        span,
        factor: 0.1,
    };
    launch!(queue, float::Kernels::build(&CONTEXT)?.scale, 1, arguments)?;
    assert_eq!(queue.read_vec(&floats)?, [1.0, 0.1]);

    let mut doubles = CONTEXT.buffer_from(&[1.0 as double::Real; 2])?;
    let arguments = double::ScaleArgs {
        values: &mut doubles,
        span,
        factor: 0.1f64,
    };
    launch!(queue, double::Kernels::build(&CONTEXT)?.scale, 1, arguments)?;
    assert_eq!(queue.read_vec(&doubles)?, [1.0, 0.1]);

    let built = double::Kernels::build_with(&CONTEXT, &Build::new().options("-DT=float"));
    fails(
        built,
        ErrorKind::Build,
        &["the kernel `scale` does not take"],
    );
    Ok(())
}

fn an_include_named_by_a_macro_is_embedded() -> TestResult {
    let queue = CONTEXT.queue()?;
    let kernels = computed::Kernels::build(&CONTEXT)?;
    let mut out = CONTEXT.buffer_from(&[0.0])?;
    launch!(
        queue,
        kernels.get_drag,
        1,
        computed::GetDragArgs { out: &mut out }
    )?;
    assert_eq!(queue.read_vec(&out)?, [0.5]);
    Ok(())
}

#[allow(clippy::unnecessary_mut_passed, reason = "callers may pass `&mut`")]
fn a_kernel_may_be_behind_any_pointer() -> TestResult {
    let queue = CONTEXT.queue()?;
    let program = CONTEXT.build("kernel void count(global int *n) { ++*n; }", "")?;
    let count = CONTEXT.buffer_from(&[0])?;
    let mut plain = program.kernel("count")?;
    let locked = Mutex::new(program.kernel("count")?);
    let shared = Arc::new(program.kernel("count")?);
    // SAFETY: one work item writes one element.
    unsafe {
        queue.launch(&mut plain, 1, (&count,))?;
        queue.launch(&mut locked.lock().unwrap(), 1, (&count,))?;
        queue.launch(&shared, 1, (&count,))?;
        assert_eq!(queue.read_vec(&count)?, [3]);
        queue.launch(&Box::new(&KINDS.keywords), 1, digits(&mut &count))?;
    }
    assert_eq!(queue.read_vec(&count)?, [1234]);
    Ok(())
}
