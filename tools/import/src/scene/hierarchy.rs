//! Orders a hierarchy without recursion, so that no depth overflows the stack.

/// Every node, each followed directly by its descendants, with siblings in index order.
/// The error is a node that is its own ancestor.
pub(super) fn depth_first(parents: &[Option<usize>]) -> Result<Vec<usize>, usize> {
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); parents.len()];
    let mut pending: Vec<usize> = Vec::new();
    for (node, parent) in parents.iter().enumerate().rev() {
        parent.map_or(&mut pending, |parent| &mut children[parent]).push(node);
    }
    let mut order: Vec<usize> = Vec::with_capacity(parents.len());
    let mut reached: Vec<bool> = vec![false; parents.len()];
    while let Some(node) = pending.pop() {
        order.push(node);
        reached[node] = true;
        pending.append(&mut children[node]);
    }
    match reached.iter().position(|reached| !reached) {
        // It may only hang from the cycle; climbing far enough ends inside.
        Some(stray) => Err(parents.iter().fold(stray, |node, _| parents[node].unwrap_or(node))),
        None => Ok(order),
    }
}
