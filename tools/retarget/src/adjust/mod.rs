//! What is done to a carried clip so that it suits the target's proportions.

mod avoid;
mod balance;
mod capsules;
mod feet;
mod footfalls;
mod girth;
mod limb;
mod lying;
mod pelvis;
mod roll;
mod soles;
mod touch;

use capsules::Flesh;
use footfalls::Footfalls;
use girth::Trunk;
use glam::DVec3;
use sinew_source::{Character, Warning};
use soles::Sole;

use super::clip::Reel;
use super::{Plan, RetargetOptions};

pub(super) struct Adjuster<'a> {
    options: &'a RetargetOptions,
    locks_feet: bool,
    finds_floor: bool,
    /// Of the source and the target, where an option needs it and both are humanoids.
    flesh: Option<[Flesh; 2]>,
    /// Of the source and the target, if limbs are kept out of the target's.
    trunks: Option<[Trunk; 2]>,
    soles: Option<Vec<Sole>>,
}

impl<'a> Adjuster<'a> {
    pub fn new(
        plan: &Plan,
        source: &Character,
        target: &Character,
        options: &'a RetargetOptions,
    ) -> (Self, Vec<Warning>) {
        let mut warnings: Vec<Warning> = Vec::new();
        let is_upright: bool = (plan.stances[1].facing * DVec3::Y).y > 0.99;
        let stands: bool = is_upright && !plan.legs.is_empty();
        if !is_upright && options.lock_feet {
            warnings.push(Warning::new("the target doesn't stand along +Y, so its feet aren't locked"));
        }
        let is_asked: bool =
            options.keep_contacts || options.avoid_body == Some(true) || options.keep_balance;
        let avoids_body: bool = options.avoid_body.unwrap_or(!plan.same_build && !target.meshes.is_empty());
        let needs_flesh: bool = is_asked || avoids_body;
        let fit = || Some([Flesh::new(source, &plan.stances[0])?, Flesh::new(target, &plan.stances[1])?]);
        let flesh: Option<[Flesh; 2]> = if needs_flesh && stands { fit() } else { None };
        if is_asked && flesh.is_none() {
            warnings
                .push(Warning::new("contacts, the body and balance are only seen to for upright humanoids"));
        } else if avoids_body && target.meshes.is_empty() {
            warnings
                .push(Warning::new("the target has no mesh, so its limbs avoid a body of usual proportions"));
        }
        let locks_feet: bool = stands && options.lock_feet && !plan.same_build;
        let trunks: Option<[Trunk; 2]> = flesh
            .as_ref()
            .filter(|_| avoids_body)
            .map(|_| [Trunk::new(source, &plan.stances[0]), Trunk::new(target, &plan.stances[1])]);
        let soles: Option<Vec<Sole>> = if locks_feet { Sole::of_legs(plan, target) } else { None };
        (
            Self { options, locks_feet, finds_floor: stands && plan.lacks_floor, flesh, trunks, soles },
            warnings,
        )
    }

    pub fn is_idle(&self) -> bool {
        !self.locks_feet && !self.finds_floor && self.flesh.is_none()
    }

    /// The legs come first, since a hand may rest on them. Returns into how many pieces its frames
    /// should be cut for a second go, which is 1 if they will do.
    pub fn adjust(&self, reel: &mut Reel) -> usize {
        let (plan, footfalls) = (reel.plan, Footfalls::new(reel));
        if footfalls.floor != 0.0 {
            reel.edit(|_, figure| plan.shift_body(figure, DVec3::NEG_Y * footfalls.floor));
        }
        let flesh = |is_wanted: bool| self.flesh.as_ref().filter(|_| is_wanted);
        if let Some([_, target]) = flesh(self.trunks.is_some()) {
            avoid::part_legs(reel, target);
        }
        if self.locks_feet || self.options.lock_feet && self.trunks.is_some() {
            feet::lock(reel, &footfalls, self.soles.as_deref());
        }
        if let (Some([source, _]), Some(trunks)) = (&self.flesh, &self.trunks) {
            lying::rest_on_floor(reel, trunks, source, &footfalls);
        }
        if let Some(both) = flesh(self.options.keep_balance) {
            balance::keep(reel, both, &footfalls);
        }
        if let Some(both) = flesh(self.options.keep_contacts) {
            touch::keep_on_body(reel, both);
            touch::join_hands(reel, both);
        }
        if let (Some([_, target]), Some([_, trunk])) = (&self.flesh, &self.trunks) {
            avoid::clear_arms(reel, target, trunk);
            if let Some(both) = flesh(self.options.keep_contacts) {
                touch::join_hands(reel, both);
            }
        }
        if self.locks_feet { feet::pieces_needed(reel, &footfalls, self.soles.as_deref()) } else { 1 }
    }
}
