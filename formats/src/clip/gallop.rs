//! Searching sorted records from a guess. A long take's keys and contacts are nearly even, and a plain binary search
//! would miss the cache at every step.

/// As `partition_point`. It is quickest if the answer is about this `share` of the way through the `items`.
#[inline]
pub(super) fn partition_near<T>(items: &[T], share: f64, is_before: impl Fn(&T) -> bool) -> usize {
    if items.len() <= 16 {
        return items.partition_point(is_before);
    }
    let guess = ((share * items.len() as f64) as usize).min(items.len() - 1);
    let (mut low, mut high, mut step) = (guess, guess + 1, 1);
    while low > 0 && !is_before(&items[low]) {
        (low, high, step) = (low.saturating_sub(step), low, 2 * step);
    }
    while items.get(high).is_some_and(&is_before) {
        (low, high, step) = (high, items.len().min(high + step), 2 * step);
    }
    low + items[low..high].partition_point(is_before)
}

#[cfg(test)]
mod tests {
    use super::partition_near;

    #[test]
    fn any_guess_finds_the_same_place() {
        let items: [usize; 50] = core::array::from_fn(|index| index);
        for share in [f64::NAN, -1.0, 0.0, 0.03, 0.5, 0.97, 1.0, 1e30] {
            (0..=50).for_each(|place| assert_eq!(partition_near(&items, share, |&it| it < place), place));
        }
    }
}
