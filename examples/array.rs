//! A small array library: generic over its element, shared among threads, and fine with no elements.

use clbind::{Arg, Buffer, Kernel, KernelArg, NdRange, OpenClType, Queue, Result, Sources};
use std::marker::PhantomData;
use std::sync::Arc;
use std::thread;

const SOURCE: &str = "
kernel void add(global T *sum, global const T *a, global const T *b, ulong len) {
    size_t i = get_global_id(0);
    if (i < len)
        sum[i] = a[i] + b[i];
}";

/// Makes arrays of `T` on one device. Its clones, and all its arrays, share one kernel.
#[derive(Clone)]
struct Arrays<T> {
    queue: Queue,
    add: Arc<Kernel>,
    element: PhantomData<T>,
}

/// Elements on the device.
struct Array<T> {
    arrays: Arrays<T>,
    elements: Buffer<T>,
}

impl<T: OpenClType> Arrays<T> {
    fn new(queue: &Queue) -> Result<Self> {
        let sources = Sources::new()
            .prelude(format!("#define T {}", T::NAME))
            .file("array.cl", SOURCE);
        let program = queue.context()?.build_sources(&sources, "")?;
        Ok(Self {
            queue: queue.clone(),
            add: Arc::new(program.kernel("add")?),
            element: PhantomData,
        })
    }

    fn filled(&self, len: usize, value: T) -> Result<Array<T>> {
        Ok(Array {
            arrays: self.clone(),
            elements: self.queue.context()?.buffer_filled(len, value)?,
        })
    }
}

impl<T: OpenClType> KernelArg for &Array<T> {
    fn as_arg(&self) -> Arg<'_> {
        Arg::from(&self.elements)
    }
}

impl<T: OpenClType> Array<T> {
    fn add(&self, other: &Self) -> Result<Self> {
        let sum = Self {
            arrays: self.arrays.clone(),
            elements: self.arrays.queue.duplicate(&self.elements)?,
        };
        sum.add_in_place(other)?;
        Ok(sum)
    }

    /// Needs only `&self`, since clbind runs the commands on one buffer in the order of the calls.
    fn add_in_place(&self, other: &Self) -> Result<()> {
        let len = self.elements.len();
        assert_eq!(len, other.elements.len(), "the arrays differ in length");
        let Arrays { queue, add, .. } = &self.arrays;
        let range = NdRange::new(len).local(64).rounded_up();
        // SAFETY: each work item below `len` touches only its own element of each array.
        unsafe { queue.launch(add, range, (self, self, other, len as u64)) }
    }

    fn to_vec(&self) -> Result<Vec<T>> {
        self.arrays.queue.read_vec(&self.elements)
    }
}

/// Has four threads add to one array at once, for several lengths.
pub fn main() -> Result<()> {
    let queue = Queue::preferred()?;
    let integers = Arrays::<u32>::new(&queue)?;
    for len in [0, 1, 10_001] {
        let total = integers.filled(len, 0)?;
        let add_ten_times = |amount| {
            let amounts = integers.filled(len, amount)?;
            (0..10).try_for_each(|_| total.add_in_place(&amounts))
        };
        thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|amount| scope.spawn(move || add_ten_times(amount)));
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("a thread has panicked"))
        })?;
        assert_eq!(total.to_vec()?, vec![100; len]);
    }

    let halves = Arrays::<f32>::new(&queue)?.filled(3, 0.5)?;
    let ones = halves.add(&halves)?.to_vec()?;
    assert_eq!(ones, [1.0; 3]);
    println!("{ones:?} on {}", queue.device()?.name()?);
    Ok(())
}
