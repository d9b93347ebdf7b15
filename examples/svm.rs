//! Links a search tree with real pointers in shared virtual memory, and lets a kernel follow them.

mod kernels;

use clbind::{Queue, Svm};
use kernels::svm::{Kernels, LookUpArgs, Node};

fn main() -> clbind::Result<()> {
    find_squares(1000)
}

/// Keeps the first `count` squares with their roots, and looks up every number as far as the last.
pub fn find_squares(count: u32) -> clbind::Result<()> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    let squares = Vec::from_iter((1..=count).map(|root| (root * root, root)));
    let mut tree: Svm<Node> = context.svm_zeroed(squares.len())?;
    // The map ends with the statement, which hands the memory back to the device.
    link(&mut queue.map_mut(&mut tree, ..)?, &squares);

    let kernels = Kernels::build(&context)?;
    let mut roots = context.svm_zeroed::<u32>((count * count + 1) as usize)?;
    let keys = roots.len();
    let arguments = LookUpArgs {
        values: &mut roots,
        root: &tree,
    };
    // SAFETY: every link is null or points into `tree`, and each work item writes its own element.
    unsafe { queue.launch(&kernels.look_up, keys, arguments)? };

    let roots = queue.map(&roots, ..)?;
    let found = (0..)
        .zip(roots.iter().copied())
        .filter(|&(_, root)| root != 0);
    assert_eq!(Vec::from_iter(found), squares);
    println!("found {count} squares among {} numbers", roots.len());
    Ok(())
}

/// Lays sorted `entries` out as a balanced tree, and gives the address of its root: the first node.
fn link(nodes: &mut [Node], entries: &[(u32, u32)]) -> u64 {
    let Some((root, rest)) = nodes.split_first_mut() else {
        return 0;
    };
    let middle = entries.len() / 2;
    let (smaller, larger) = rest.split_at_mut(middle);
    (root.key, root.value) = entries[middle];
    root.smaller = link(smaller, &entries[..middle]);
    root.larger = link(larger, &entries[middle + 1..]);
    std::ptr::from_mut(root).expose_provenance() as u64
}
