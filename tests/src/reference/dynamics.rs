//! One character's simulation in plain `f64`, in the world, for the integrators that need no solver.

use glam::{DAffine3, DVec3};
use sinew_tools::source::dynamics::{Collider, ColliderShape, Integrator, Simulation};

/// Where the animation has a simulation's points, and the ends of its colliders.
#[derive(Clone, Debug)]
pub struct Stand {
    guides: Vec<DVec3>,
    ends: Vec<[DVec3; 2]>,
}

impl Stand {
    /// `rest` and `world` are the joints' matrices, at rest and now.
    pub fn new(
        simulation: &Simulation,
        colliders: &[Collider],
        rest: &[DAffine3],
        world: &[DAffine3],
    ) -> Self {
        let ends = simulation.colliders.iter().map(|&index| {
            let joint: usize = colliders[index].joint.expect("a collider on a joint");
            colliders[index].ends.map(|end| (world[joint] * rest[joint].inverse()).transform_point3(end))
        });
        Self { guides: simulation.guides(world), ends: ends.collect() }
    }

    fn mix(&self, other: &Self, mix: impl Fn(DVec3, DVec3) -> DVec3) -> Self {
        let guides = self.guides.iter().zip(&other.guides).map(|(&a, &b)| mix(a, b));
        let ends = self.ends.iter().zip(&other.ends).map(|(a, b)| [mix(a[0], b[0]), mix(a[1], b[1])]);
        Self { guides: guides.collect(), ends: ends.collect() }
    }
}

/// A simulation in motion. Every link has its length, and they are solved in their order.
#[derive(Clone)]
pub struct Motion<'s> {
    simulation: &'s Simulation,
    colliders: &'s [Collider],
    last: Stand,
    /// At the end of the step that is being taken, and the velocities of that.
    now: Stand,
    speeds: Stand,
    positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
}

impl<'s> Motion<'s> {
    /// At rest on its guides.
    pub fn new(simulation: &'s Simulation, colliders: &'s [Collider], stand: Stand) -> Self {
        let (positions, velocities) = (stand.guides.clone(), vec![DVec3::ZERO; stand.guides.len()]);
        Self {
            simulation,
            colliders,
            now: stand.clone(),
            speeds: stand.clone(),
            last: stand,
            positions,
            velocities,
        }
    }

    /// A frame of a whole number of steps.
    pub fn frame(&mut self, stand: Stand, steps: u32) {
        let seconds: f64 = 1.0 / self.simulation.rate;
        self.speeds = self.last.mix(&stand, |from, to| (to - from) / (seconds * f64::from(steps)));
        for step in 1..=steps {
            self.now = self.last.mix(&stand, |from, to| from.lerp(to, f64::from(step) / f64::from(steps)));
            for (index, _) in self.simulation.points.iter().enumerate().filter(|(_, point)| point.pinned) {
                self.velocities[index] = (self.now.guides[index] - self.positions[index]) / seconds;
            }
            self.integrate(seconds);
            self.hold_bones(1.0 / seconds);
            if self.collide() {
                self.hold_bones(0.0);
            }
        }
        self.last = stand;
    }

    /// The points as a frame shows them, within their limits once more.
    pub fn shown(&self) -> Vec<DVec3> {
        let mut copy: Self = self.clone();
        copy.hold_bones(0.0);
        for _ in 0..4 {
            if !copy.collide() {
                break;
            }
            copy.hold_bones(0.0);
        }
        copy.positions
    }

    fn integrate(&mut self, h: f64) {
        let sum = |base: &[DVec3], slope: &[DVec3], by: f64| -> Vec<DVec3> {
            base.iter().zip(slope).map(|(base, slope)| *base + *slope * by).collect()
        };
        let (x, v) = (self.positions.clone(), self.velocities.clone());
        // The slopes of position and velocity, some seconds along earlier slopes.
        let slopes = |along: &[Vec<DVec3>; 2], by: f64| {
            let (x, v) = (sum(&x, &along[0], by), sum(&v, &along[1], by));
            [v.clone(), self.accelerations(&x, &v, true)]
        };
        let first: [Vec<DVec3>; 2] = [v.clone(), self.accelerations(&x, &v, true)];
        let [travel, gain] = match self.simulation.integrator {
            Integrator::ExplicitEuler => first,
            Integrator::SemiImplicitEuler => [sum(&v, &first[1], h), first[1].clone()],
            Integrator::Midpoint => slopes(&first, h / 2.0),
            Integrator::Rk4 => {
                let second = slopes(&first, h / 2.0);
                let third = slopes(&second, h / 2.0);
                let fourth = slopes(&third, h);
                let mean = |part: usize, it: usize| {
                    first[part][it] + 2.0 * (second[part][it] + third[part][it]) + fourth[part][it]
                };
                [0, 1].map(|part| (0..x.len()).map(|it| mean(part, it) / 6.0).collect())
            }
            Integrator::Xpbd => {
                self.positions = sum(&x, &sum(&v, &self.accelerations(&x, &v, false), h), h);
                self.project(&x, h);
                self.velocities = sum(&self.positions, &x, -1.0).iter().map(|travel| travel / h).collect();
                return;
            }
            other => panic!("there is no reference for {other:?}"),
        };
        (self.positions, self.velocities) = (sum(&x, &travel, h), sum(&v, &gain, h));
    }

    fn accelerations(&self, x: &[DVec3], v: &[DVec3], springs: bool) -> Vec<DVec3> {
        let Simulation { points, links, bones, gravity, wind, drag, .. } = self.simulation;
        let mut forces: Vec<DVec3> =
            points.iter().zip(v).map(|(it, v)| (gravity + (wind - v) * drag) * it.mass).collect();
        for link in links.iter().filter(|_| springs) {
            let ([a, b], [k, c]) = (link.points, link.spring.constants());
            let (direction, length) = (x[b] - x[a]).normalize_and_length();
            let pull: DVec3 =
                direction * (k * (length - link.length.unwrap()) + c * (v[b] - v[a]).dot(direction));
            (forces[a], forces[b]) = (forces[a] + pull, forces[b] - pull);
        }
        for bone in bones.iter().filter(|_| springs) {
            let (tip, [k, c]) = (bone.point, bone.spring.constants());
            forces[tip] +=
                (x[tip - 1] + self.animated(tip) - x[tip]) * k + (self.speeds.guides[tip] - v[tip]) * c;
        }
        forces.iter().zip(points).map(|(force, point)| force * point.lightness()).collect()
    }

    /// Equation 26 of Macklin, Müller and Chentanez, "XPBD" (2016), from a multiplier of 0.
    fn project(&mut self, before: &[DVec3], h: f64) {
        let multiplier = |error: f64, travel: f64, [k, c]: [f64; 2], lightness: f64| {
            let (compliance, gamma) = (1.0 / (k * h * h), c / (k * h));
            (-error - gamma * travel) / ((1.0 + gamma) * lightness + compliance)
        };
        for link in &self.simulation.links {
            let ([a, b], x) = (link.points, &mut self.positions);
            let [of_a, of_b] = link.points.map(|point| self.simulation.points[point].lightness());
            let (direction, length) = (x[b] - x[a]).normalize_and_length();
            let travel: f64 = direction.dot((x[b] - before[b]) - (x[a] - before[a]));
            let push =
                multiplier(length - link.length.unwrap(), travel, link.spring.constants(), of_a + of_b);
            (x[a], x[b]) = (x[a] - direction * push * of_a, x[b] + direction * push * of_b);
        }
        for bone in &self.simulation.bones {
            let (tip, x) = (bone.point, &self.positions);
            let (error, travel) = (
                x[tip] - x[tip - 1] - self.animated(tip),
                x[tip] - before[tip] - self.speeds.guides[tip] * h,
            );
            let push =
                [0, 1, 2].map(|axis| multiplier(error[axis], travel[axis], bone.spring.constants(), 1.0));
            self.positions[tip] += DVec3::from_array(push);
        }
    }

    fn animated(&self, tip: usize) -> DVec3 {
        self.now.guides[tip] - self.now.guides[tip - 1]
    }

    fn hold_bones(&mut self, rate: f64) {
        for bone in &self.simulation.bones {
            let (tip, base) = (bone.point, self.positions[bone.point - 1]);
            let held: DVec3 =
                base + self.animated(tip).rotate_towards(self.positions[tip] - base, bone.max_angle);
            self.velocities[tip] += (held - self.positions[tip]) * rate;
            self.positions[tip] = held;
        }
    }

    /// Tells whether it moved a point by more than a thousandth of the radii.
    fn collide(&mut self) -> bool {
        let mut moved: bool = false;
        for index in 0..self.simulation.colliders.len() {
            let (collider, axis) = (&self.colliders[self.simulation.colliders[index]], self.now.ends[index]);
            for (point, source) in self.simulation.points.iter().enumerate().filter(|(_, it)| !it.pinned) {
                let settled: f64 = 1e-3 * (collider.radius + source.radius);
                moved |= self.push_out(point, index, self.positions[point], source.radius, 1.0) > settled;
                let is_tip: bool = self.simulation.bones.iter().any(|bone| bone.point == point);
                if !is_tip || collider.shape == ColliderShape::Plane {
                    continue;
                }
                let distance = |place: DVec3| place.distance(axis[0].lerp(axis[1], nearest(place, axis)));
                let (base, tip) = (self.positions[point - 1], self.positions[point]);
                // The distance is convex along the bone.
                let [along, _] = (0..100).fold([0.0, 1.0], |[low, high]: [f64; 2], _| {
                    let [a, b] = [1.0, 2.0].map(|third| low + (high - low) * third / 3.0);
                    if distance(base.lerp(tip, a)) < distance(base.lerp(tip, b)) {
                        [low, b]
                    } else {
                        [a, high]
                    }
                });
                let clearance: f64 = distance(base) - collider.radius;
                if clearance > -0.1 * collider.radius && (0.01..0.99).contains(&along) {
                    moved |= self.push_out(
                        point,
                        index,
                        base.lerp(tip, along),
                        source.radius.min(clearance),
                        along,
                    ) > settled;
                }
            }
        }
        moved
    }

    /// Takes a ball at `place` out of the simulation's collider `index`, where the ball moves `lever` times as far as
    /// `point` does. Returns how deep it was.
    fn push_out(&mut self, point: usize, index: usize, place: DVec3, radius: f64, lever: f64) -> f64 {
        let (collider, [start, end]) =
            (&self.colliders[self.simulation.colliders[index]], self.now.ends[index]);
        let (along, (normal, distance)) = if collider.shape == ColliderShape::Plane {
            (0.0, ((end - start).normalize(), (place - start).dot((end - start).normalize())))
        } else {
            let along: f64 = nearest(place, [start, end]);
            (along, (place - start.lerp(end, along)).normalize_and_length())
        };
        let (depth, v) = (collider.radius + radius - distance, &mut self.velocities[point]);
        if depth > 0.0 {
            self.positions[point] += normal * depth / lever;
            let relative: DVec3 = *v - self.speeds.ends[index][0].lerp(self.speeds.ends[index][1], along);
            let approach: f64 = (-relative.dot(normal)).max(0.0);
            *v += normal * approach
                - relative.reject_from(normal).clamp_length_max(self.simulation.friction * approach);
        }
        depth
    }
}

/// How far along a segment, from 0 to 1, it is nearest to `point`.
pub fn nearest(point: DVec3, [start, end]: [DVec3; 2]) -> f64 {
    ((point - start).dot(end - start) / start.distance_squared(end).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}
