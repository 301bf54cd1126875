//! Sorting constraints into bundles of eight that share no body, by colouring their graph.
//!
//! A constraint's colour depends only on the earlier constraints of its own bodies, and colours are solved in order.
//! So an assembly gets the same bits whichever others share its batch.

/// A constraint that finds no colour is left out.
pub(super) const COLOURS: usize = 24;

/// Call [`choose`](Self::choose) for each constraint, [`close`](Self::close), and [`seat`](Self::seat) for each.
pub(super) struct Colours {
    /// Of each body, a bit for each colour.
    used: [u32; 256],
    /// The constraints of each colour, and after closing, the next free seat.
    seats: [usize; COLOURS],
}

impl Colours {
    pub(super) fn new() -> Self {
        Self { used: [0; 256], seats: [0; COLOURS] }
    }

    /// The most bundles that so many constraints take, of `kinds` that are coloured apart.
    pub(super) fn most_bundles(constraints: usize, kinds: usize) -> usize {
        (constraints / 8 + kinds * COLOURS).min(constraints)
    }

    /// `bodies` are those that the constraint can move.
    #[inline]
    pub(super) fn choose(&mut self, bodies: [Option<u8>; 2]) -> u8 {
        let taken = bodies.iter().flatten().fold(0, |taken, &body| taken | self.used[usize::from(body)]);
        let colour = taken.trailing_ones();
        if let Some(count) = self.seats.get_mut(colour as usize) {
            *count += 1;
            bodies.iter().flatten().for_each(|&body| self.used[usize::from(body)] |= 1 << colour);
        }
        colour as u8
    }

    /// Tells how many bundles there are.
    pub(super) fn close(&mut self) -> usize {
        self.seats
            .iter_mut()
            .fold(0, |bundles, seats| bundles + core::mem::replace(seats, 8 * bundles).div_ceil(8))
    }

    /// The bundle and the lane of the next constraint of `colour`.
    #[inline]
    pub(super) fn seat(&mut self, colour: u8) -> Option<(usize, usize)> {
        let next = self.seats.get_mut(usize::from(colour))?;
        *next += 1;
        Some(((*next - 1) / 8, (*next - 1) % 8))
    }
}
