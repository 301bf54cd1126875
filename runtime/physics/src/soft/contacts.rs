//! Contacts with friction. Each is solved once in every step, which is enough since the steps are so short.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use sinew_formats::records::NONE;

use super::nodes::Nodes;
use super::proxy::Proxy;

/// The share of an overlap, or of a slip, that one step mends.
const MENDING: f32 = 0.2;
/// In metres a second. Bodies that start in one another come apart no faster.
const PARTING_SPEED: f32 = 1.0;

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
    mass: f32,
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

    fn lightness(&self, side: &Side) -> Option<f32> {
        let of_node =
            |(&node, weight): (&u32, f32)| Some(self.nodes.lightness.get(node as usize)?.x * weight * weight);
        match side.kind() {
            Kind::Soft => side.nodes.iter().zip(side.weights).map(of_node).sum(),
            Kind::Rigid(proxy, arm) => Some(self.proxies.get(proxy)?.lightness_at(arm)),
            Kind::Fixed(_) => Some(0.0),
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
        let lightness = self.lightness(&sides[0])? + self.lightness(&sides[1])?;
        let anchor = self.place(&sides[0])? - self.place(&sides[1])? - normal * gap;
        (lightness > 1e-30).then(|| Contact { sides, normal, friction, anchor, mass: 1.0 / lightness })
    }

    /// Changes the velocities so that a step of `seconds` closes no more than the gaps. Tells whether a soft body pressed
    /// on a proxy.
    #[inline(never)]
    pub(super) fn solve(&mut self, contacts: &mut [Contact], seconds: f32) -> Option<bool> {
        let (rate, mut has_pressed) = (1.0 / seconds, false);
        for Contact { sides: [first, second], normal, friction, anchor, mass } in contacts {
            let apart = self.place(first)? - self.place(second)? - *anchor;
            let (gap, velocity) = (apart.dot(*normal), self.velocity(first)? - self.velocity(second)?);
            let (slip, speed) = (apart - *normal * gap, velocity.dot(*normal));
            let wanted = if gap > 0.0 { -gap * rate } else { (-gap * rate * MENDING).min(PARTING_SPEED) };
            let pressing = wanted - speed;
            if pressing <= 0.0 {
                *anchor += slip;
                continue;
            }
            let mut sliding = (velocity - *normal * speed) + slip * (rate * MENDING);
            let (squared, most) = (sliding.length_squared(), pressing * *friction);
            if squared > most * most {
                sliding *= most / libm::sqrtf(squared);
                *anchor += slip;
            }
            let impulse = (*normal * pressing - sliding) * *mass;
            self.push(first, impulse)?;
            self.push(second, -impulse)?;
            has_pressed |= matches!((first.kind(), second.kind()), (Kind::Soft, Kind::Rigid(..)));
        }
        Some(has_pressed)
    }
}
