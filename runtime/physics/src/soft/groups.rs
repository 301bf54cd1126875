//! Which soft bodies are stepped together, and with which assemblies of rigid bodies.

use glam::Vec3;
use sinew_jobs::Arena;

use crate::rigid::Bounds;

#[derive(Clone, Copy)]
struct Item {
    /// Around all that it may reach within the step.
    bounds: Bounds,
    is_soft: bool,
    is_awake: bool,
    /// An earlier item of its island, or itself.
    link: u32,
}

pub struct Groups<'a> {
    items: &'a mut [Item],
    /// The items' numbers: first along an axis, and then island by island.
    order: &'a mut [u32],
    len: usize,
}

impl<'a> Groups<'a> {
    pub fn carve(arena: &mut Arena<'a>, count: usize) -> Self {
        let item = Item { bounds: Bounds::EMPTY, is_soft: false, is_awake: false, link: 0 };
        Self { items: arena.slice(count, |_| item), order: arena.slice(count, |_| 0), len: 0 }
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Gives its number. All soft bodies are added before any assembly.
    pub fn add(&mut self, bounds: Bounds, is_soft: bool, is_awake: bool) -> Option<usize> {
        let number = self.len;
        *self.items.get_mut(number)? = Item { bounds, is_soft, is_awake, link: number as u32 };
        (*self.order.get_mut(number)?, self.len) = (number as u32, number + 1);
        Some(number)
    }

    /// Joins each soft body with all that it overlaps.
    pub fn join(&mut self) -> Option<()> {
        let (items, order) = (self.items.get_mut(..self.len)?, self.order.get_mut(..self.len)?);
        let starts =
            items.iter().fold(Bounds::EMPTY, |all, it| all.joined(Bounds::around(it.bounds.low, Vec3::ZERO)));
        let axis = (starts.high - starts.low).max_position();
        let start = |items: &[Item], number: u32| items[number as usize].bounds.low[axis];
        order.sort_unstable_by(|&a, &b| start(items, a).total_cmp(&start(items, b)).then(a.cmp(&b)));
        for (place, &number) in order.iter().enumerate() {
            let own = items[number as usize];
            for &later in &order[place + 1..] {
                let other = items[later as usize];
                if other.bounds.low[axis] > own.bounds.high[axis] {
                    break;
                }
                if (own.is_soft || other.is_soft) && own.bounds.overlaps(&other.bounds) {
                    let [a, b] = [number, later].map(|it| first_of_island(items, it));
                    items[a.max(b) as usize].link = a.min(b);
                }
            }
        }
        for number in 0..items.len() {
            items[number].link = items[items[number].link as usize].link;
        }
        order.sort_unstable_by_key(|&number| (items[number as usize].link, number));
        Some(())
    }

    /// The numbers in each island that has a soft body, and something awake.
    pub fn islands(&self) -> impl Iterator<Item = &[u32]> {
        let item = |number: &u32| &self.items[*number as usize];
        let all =
            self.order.get(..self.len).unwrap_or_default().chunk_by(move |a, b| item(a).link == item(b).link);
        all.filter(move |island| item(&island[0]).is_soft && island.iter().any(|it| item(it).is_awake))
    }
}

/// It also shortens the way there.
fn first_of_island(items: &mut [Item], mut number: u32) -> u32 {
    while items[number as usize].link < number {
        let further = items[items[number as usize].link as usize].link;
        items[number as usize].link = further;
        number = further;
    }
    number
}
