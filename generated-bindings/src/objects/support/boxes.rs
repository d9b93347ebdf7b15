//! Splits a box of rows and slices into parts that a driver takes.

/// A part of a box.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// Where it starts within the box.
    pub(crate) offset: [usize; 3],
    pub(crate) size: [usize; 3],
}

impl Part {
    #[inline]
    pub(crate) fn is_one_row(&self) -> bool {
        self.size[1..] == [1, 1]
    }
}

/// Halves a box of `size`, first between slices and then between rows, until each part is a single row or
/// `is_taken`. There is at least one part.
#[inline]
pub(crate) fn split(size: [usize; 3], is_taken: &dyn Fn(Part) -> bool) -> Vec<Part> {
    let mut parts = Vec::new();
    let offset = [0; 3];
    let mut pending = vec![Part { offset, size }];
    while let Some(mut part) = pending.pop() {
        while !part.is_one_row() && !is_taken(part) {
            let axis = if part.size[2] > 1 { 2 } else { 1 };
            let mut rest = part;
            part.size[axis] /= 2;
            rest.offset[axis] += part.size[axis];
            rest.size[axis] -= part.size[axis];
            pending.push(rest);
        }
        parts.push(part);
    }
    parts
}
