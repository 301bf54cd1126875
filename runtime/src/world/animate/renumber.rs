//! Following added clips to other numbers, in all of a character's state that holds one.

use super::Animation;
use super::event_log::Kind;
use crate::graph::play::Play;
use crate::graph::state::{Header, State};
use crate::pose::clips::{FIRST_INPUT, NO_CLIP};
use crate::world::core::Place;

impl Animation<'_> {
    /// `renumber` gives none for a clip that is gone. The next advance then ends its ranges.
    pub(super) fn renumber(&mut self, place: Place, renumber: &dyn Fn(u16) -> Option<u16>) {
        let change = |clip: &mut u16| {
            *clip = if *clip < FIRST_INPUT { renumber(*clip).unwrap_or(NO_CLIP) } else { *clip };
            *clip != NO_CLIP
        };
        for event in self.events.row_mut(place).iter_mut().filter(|event| event.kind() < Kind::Enter) {
            change(&mut event.clip);
        }
        for range in self.open_ranges.row_mut(place).iter_mut().filter(|range| range.is_open != 0) {
            change(&mut range.clip);
        }
        let words = self.states.row_mut(place);
        if let Some(header) = words.first_mut().map(bytemuck::cast_mut::<u64, Header>) {
            let kept = self.commands.row_mut(place).iter_mut().take(header.command_count.into());
            if !kept.filter(|command| command.op.is_sample()).all(|command| change(&mut command.clip)) {
                header.command_count = 0;
            }
        }
        for slot in self.crowds[place.crowd]
            .graph
            .and_then(|graph| State::new(graph, words))
            .into_iter()
            .flat_map(|it| it.slots)
        {
            for is_latest in [false, true] {
                let play = if is_latest { &mut slot.current } else { &mut slot.leaving };
                if play.has(Play::PLAYING) && !change(&mut play.clip) {
                    slot.forget(is_latest);
                }
            }
        }
    }
}
