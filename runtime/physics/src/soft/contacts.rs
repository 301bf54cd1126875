//! Contacts with friction, by sequential impulses. The steps are so short that few passes are needed.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use sinew_formats::records::NONE;

use super::nodes::Nodes;
use super::proxy::Proxy;

/// The share of an overlap, or of a slip, that one step mends.
const MENDING: f32 = 0.2;
/// In metres a second. Bodies that start in one another come apart no faster.
const PARTING_SPEED: f32 = 1.0;

/// A contact is left out of a step unless its gap would close at this many metres a second more than it has.
const CLOSE: f32 = 1.0;

/// One of the two things that touch: a place in a tetrahedron, a place on a proxy, or something that can't be pushed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Side {
    /// Four nodes. Otherwise `NONE`, and then a proxy or `NONE`.
    nodes: [u32; 4],
    /// The nodes' shares, the arm from the proxy's centre, or the velocity.
    weights: [f32; 4],
}

enum Kind {
    Soft,
    Rigid(usize, Vec3),
    Fixed(Vec3),
}

impl Side {
    /// `position` is along the edges from the first corner.
    pub(super) fn soft(first_node: usize, corners: [u16; 4], position: Vec3) -> Self {
        let nodes = corners.map(|corner| first_node as u32 + u32::from(corner));
        Self { nodes, weights: [1.0 - position.element_sum(), position.x, position.y, position.z] }
    }

    pub(super) fn rigid(proxy: usize, arm: Vec3) -> Self {
        Self { nodes: [NONE, proxy as u32, 0, 0], weights: arm.extend(0.0).into() }
    }

    pub(super) fn fixed(velocity: Vec3) -> Self {
        Self { nodes: [NONE; 4], weights: velocity.extend(0.0).into() }
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        match self.nodes {
            [NONE, NONE, ..] => Kind::Fixed(Vec3::from_slice(&self.weights)),
            [NONE, proxy, ..] => Kind::Rigid(proxy as usize, Vec3::from_slice(&self.weights)),
            _ => Kind::Soft,
        }
    }

    #[inline(always)]
    fn blend(&self, vectors: &[Vec4]) -> Option<Vec3> {
        let part = |corner: usize| Some(*vectors.get(self.nodes[corner] as usize)? * self.weights[corner]);
        Some(((part(0)? + part(1)?) + (part(2)? + part(3)?)).truncate())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Contact {
    sides: [Side; 2],
    /// Toward the first side.
    normal: Vec3,
    friction: f32,
    /// What the first side's place less the second's is when they just touch, and haven't slipped.
    anchor: Vec3,
    /// Along the normal, and then at most that across it.
    masses: [f32; 2],
    /// On the first side, in the latest step. It starts the next.
    impulse: Vec3,
    /// The velocity that the sides should have against one another in this step.
    wanted: Vec3,
    /// Whether they are near enough to touch in it.
    is_close: u32,
}

impl Contact {
    /// The size of its impulse, if it is on one of these nodes.
    pub(super) fn impulse_on(&self, own: &Range<usize>) -> f32 {
        if self.sides.iter().any(|side| own.contains(&(side.nodes[0] as usize))) {
            self.impulse.length()
        } else {
            0.0
        }
    }

    /// Whether a soft body presses on a proxy there.
    pub(super) fn presses_proxy(&self) -> bool {
        self.impulse != Vec3::ZERO && matches!(self.sides.map(|it| it.kind()), [Kind::Soft, Kind::Rigid(..)])
    }

    /// The position and the velocity of the place where it presses these `own` nodes on something that can't be pushed.
    pub(super) fn support(&self, nodes: &Nodes, own: &Range<usize>) -> Option<[Vec4; 2]> {
        let [soft, other] = &self.sides;
        (self.impulse != Vec3::ZERO
            && own.contains(&(soft.nodes[0] as usize))
            && matches!(other.kind(), Kind::Fixed(_)))
        .then_some(())?;
        Some([soft.blend(nodes.positions)?.extend(0.0), soft.blend(nodes.velocities)?.extend(0.0)])
    }
}

/// All that contacts push.
pub(super) struct Movers<'m> {
    pub(super) nodes: Nodes<'m>,
    pub(super) proxies: &'m mut [Proxy],
    /// The seconds since the island's step began.
    pub(super) time: f32,
}

impl Movers<'_> {
    #[inline(always)]
    fn place(&self, side: &Side) -> Option<Vec3> {
        match side.kind() {
            Kind::Soft => side.blend(self.nodes.positions),
            Kind::Rigid(proxy, arm) => Some(self.proxies.get(proxy)?.travel.at(arm)),
            Kind::Fixed(velocity) => Some(velocity * self.time),
        }
    }

    #[inline(always)]
    fn velocity(&self, side: &Side) -> Option<Vec3> {
        match side.kind() {
            Kind::Soft => side.blend(self.nodes.velocities),
            Kind::Rigid(proxy, arm) => Some(self.proxies.get(proxy)?.velocity.at(arm)),
            Kind::Fixed(velocity) => Some(velocity),
        }
    }

    /// Along `normal`, and at least that across it.
    fn lightness(&self, side: &Side, normal: Vec3) -> Option<Vec2> {
        let of_node =
            |(&node, weight): (&u32, f32)| Some(self.nodes.lightness.get(node as usize)?.x * weight * weight);
        match side.kind() {
            Kind::Soft => {
                side.nodes.iter().zip(side.weights).map(of_node).sum::<Option<f32>>().map(Vec2::splat)
            }
            Kind::Rigid(proxy, arm) => Some(self.proxies.get(proxy)?.lightness_at(arm, normal)),
            Kind::Fixed(_) => Some(Vec2::ZERO),
        }
    }

    #[inline(always)]
    fn push(&mut self, side: &Side, impulse: Vec3) -> Option<()> {
        match side.kind() {
            Kind::Soft => {
                for (&node, weight) in side.nodes.iter().zip(side.weights) {
                    let lightness = *self.nodes.lightness.get(node as usize)?;
                    *self.nodes.velocities.get_mut(node as usize)? +=
                        impulse.extend(0.0) * (lightness * weight);
                }
            }
            Kind::Rigid(proxy, arm) => self.proxies.get_mut(proxy)?.push(arm, impulse),
            Kind::Fixed(_) => {}
        }
        Some(())
    }

    /// `None` if neither side can move.
    pub(super) fn contact(&self, sides: [Side; 2], normal: Vec3, gap: f32, friction: f32) -> Option<Contact> {
        let lightness = self.lightness(&sides[0], normal)? + self.lightness(&sides[1], normal)?;
        let anchor = self.place(&sides[0])? - self.place(&sides[1])? - normal * gap;
        let masses = lightness.recip().into();
        (lightness.min_element() > 1e-30).then(|| Contact {
            sides,
            normal,
            friction,
            anchor,
            masses,
            ..Contact::zeroed()
        })
    }

    #[inline(always)]
    fn apply(&mut self, [first, second]: &[Side; 2], impulse: Vec3) -> Option<()> {
        self.push(first, impulse)?;
        self.push(second, -impulse)
    }

    /// Changes the velocities so that a step of `seconds` closes no more than the gaps.
    #[inline(never)]
    pub(super) fn solve(&mut self, contacts: &mut [Contact], seconds: f32, passes: u32) -> Option<()> {
        for contact in &mut *contacts {
            self.prepare(contact, 1.0 / seconds)?;
        }
        for _ in 0..passes {
            for contact in contacts.iter_mut().filter(|it| it.is_close != 0) {
                self.resolve(contact)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn prepare(&mut self, contact: &mut Contact, rate: f32) -> Option<()> {
        let Contact { sides: [first, second], normal, impulse, .. } = *contact;
        let apart = self.place(&first)? - self.place(&second)? - contact.anchor;
        let gap = apart.dot(normal);
        let mut slip = apart - normal * gap;
        let (pressing, most) = (impulse.dot(normal), contact.friction * impulse.dot(normal));
        // Only a contact that sticks goes back to where it was.
        if (impulse - normal * pressing).length_squared() >= 0.99 * most * most {
            (contact.anchor, slip) = (contact.anchor + slip, Vec3::ZERO);
        }
        let parting = if gap > 0.0 { -gap * rate } else { (-gap * rate * MENDING).min(PARTING_SPEED) };
        contact.wanted = normal * parting - slip * (rate * MENDING);
        if impulse != Vec3::ZERO {
            return self.apply(&contact.sides, impulse);
        }
        let approach = (self.velocity(&second)? - self.velocity(&first)?).dot(normal);
        contact.is_close = (gap * rate < CLOSE + 2.0 * approach.abs()).into();
        Some(())
    }

    #[inline(always)]
    fn resolve(&mut self, contact: &mut Contact) -> Option<()> {
        let Contact { sides: [first, second], normal, friction, masses, impulse, wanted, .. } = *contact;
        let missing = wanted - (self.velocity(&first)? - self.velocity(&second)?);
        let (along, pressed) = (missing.dot(normal), impulse.dot(normal));
        let pressing = (pressed + along * masses[0]).max(0.0);
        let mut holding = (impulse - normal * pressed) + (missing - normal * along) * masses[1];
        let (squared, most) = (holding.length_squared(), pressing * friction);
        if squared > most * most {
            holding *= most / libm::sqrtf(squared);
        }
        contact.impulse = normal * pressing + holding;
        if contact.impulse == impulse {
            Some(())
        } else {
            self.apply(&contact.sides, contact.impulse - impulse)
        }
    }
}
