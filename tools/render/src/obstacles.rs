//! The ground of a picture or of the viewer: obstacles for rigid bodies, answers for feet, and triangles to draw.

use glam::{Affine3A, Vec3, vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CharacterId, GroundHit, Obstacle, ObstacleShape, World};
use sinew_source::Result;

use super::ground::{Floor, RISER, TREAD, Terrain};
use super::solids::Solid;

/// In sizes of the figure: how far stairs and bumps go each way, and the step between two heights of the bumps.
const REACH: f32 = 12.0;
const SPACING: f32 = 1.0 / 16.0;

/// A patch of an endless terrain. It owns what its obstacles borrow.
pub struct Ground {
    floor: Floor,
    /// In whole sizes of the figure, so that steps and samples stay where they are when the patch moves.
    centre: Vec3,
    heights: Vec<f32>,
}

impl Ground {
    const COLUMNS: usize = (2.0 * REACH / SPACING) as usize + 1;
    /// The most obstacles that any terrain has, and the most heights.
    pub const MOST: [u32; 2] = [2 * (REACH / TREAD) as u32 + 3, Self::COLUMNS.pow(2) as u32];

    /// For a figure of this size that stands near `place`.
    pub fn new(terrain: Terrain, size: f32, place: Vec3) -> Self {
        let (floor, centre) = (Floor { terrain, size, level: 0.0 }, (place / size).with_y(0.0).round());
        let along = |sample: usize| sample as f32 * SPACING - REACH;
        let height = |it: usize| {
            floor.height((centre + vec3(along(it % Self::COLUMNS), 0.0, along(it / Self::COLUMNS))) * size)
        };
        let samples = (0..Self::COLUMNS.pow(2)).filter(|_| terrain == Terrain::Bumps);
        Self { floor, centre, heights: samples.map(height).collect() }
    }

    /// Its shape.
    pub fn terrain(&self) -> Terrain {
        self.floor.terrain
    }

    /// Whether `place` is well inside the patch.
    pub fn holds(&self, place: Vec3) -> bool {
        (place / self.floor.size - self.centre).with_y(0.0).abs().max_element() < 0.25 * REACH
    }

    /// At `place`, whose own height doesn't matter.
    pub fn height(&self, place: Vec3) -> f32 {
        self.floor.height(place)
    }

    /// How many heights its obstacles have.
    pub fn height_count(&self) -> u32 {
        self.heights.len() as u32
    }

    fn steps(&self) -> std::ops::RangeInclusive<i32> {
        let (middle, steps) = ((self.centre.z / TREAD).round() as i32, (REACH / TREAD) as i32);
        middle - steps..=middle + steps
    }

    /// In the world.
    pub fn obstacles(&self) -> Vec<Obstacle<'_>> {
        let Floor { size, terrain, .. } = self.floor;
        let step = |number: i32| ObstacleShape::Box {
            centre: (vec3(self.centre.x, RISER * number as f32 - 0.5, TREAD * (number as f32 - 0.5) + 0.5)
                * size)
                .into(),
            rotation: [0.0, 0.0, 0.0, 1.0],
            half_size: (vec3(REACH, 0.5, 0.5) * size).into(),
        };
        let shapes: Vec<ObstacleShape> = match terrain {
            Terrain::Stairs => self.steps().map(step).collect(),
            Terrain::Bumps => vec![ObstacleShape::HeightField {
                origin: ((self.centre - vec3(REACH, 0.0, REACH)) * size).into(),
                spacing: [SPACING * size; 2],
                columns: Self::COLUMNS,
                heights: &self.heights,
            }],
            _ => vec![ObstacleShape::Plane { point: [0.0; 3], normal: self.floor.normal(Vec3::ZERO).into() }],
        };
        shapes.into_iter().map(Obstacle::from).collect()
    }

    /// Its surface, as two solids whose squares alternate, so that travel shows. Level ground has none.
    pub fn solids(&self) -> Vec<Solid> {
        let (floor, size) = (self.floor, self.floor.size);
        let mut solids =
            [1.0, 1.35].map(|shade| Solid { color: Solid::SCENERY * 0.5 * shade, ..Solid::default() });
        let mut add = |is_odd: bool, [a, b, c, d]: [Vec3; 4]| {
            [[a, b, c], [a, c, d]]
                .into_iter()
                .for_each(|corners| solids[usize::from(is_odd)].add_triangle(corners));
        };
        let (cells, side) = if floor.terrain == Terrain::Bumps { (48, 0.125) } else { (24, 0.5) };
        match floor.terrain {
            Terrain::Flat => return Vec::new(),
            Terrain::Stairs => {
                for step in self.steps() {
                    let at = |x: f32, up: f32, ahead: f32| {
                        vec3(
                            self.centre.x + x * REACH,
                            RISER * (step as f32 + up),
                            TREAD * (step as f32 + ahead),
                        ) * size
                    };
                    // Treads alternate, so that the steps can be told apart from above too.
                    add(
                        step % 2 == 0,
                        [at(-1.0, 0.0, -0.5), at(-1.0, 0.0, 0.5), at(1.0, 0.0, 0.5), at(1.0, 0.0, -0.5)],
                    );
                    add(
                        false,
                        [at(-1.0, -1.0, -0.5), at(-1.0, 0.0, -0.5), at(1.0, 0.0, -0.5), at(1.0, -1.0, -0.5)],
                    );
                }
            }
            _ => {
                for (x, z) in (-cells..cells).flat_map(|x| (-cells..cells).map(move |z| (x, z))) {
                    let at = |[right, ahead]: [i32; 2]| {
                        let place: Vec3 =
                            (self.centre + vec3((x + right) as f32, 0.0, (z + ahead) as f32) * side) * size;
                        place.with_y(floor.height(place))
                    };
                    let square = |cell: i32| (cell as f32 * side * 2.0).floor() as i32;
                    add((square(x) + square(z)) % 2 != 0, [[0, 0], [0, 1], [1, 1], [1, 0]].map(at));
                }
            }
        }
        solids.into()
    }

    /// Between an advance and an evaluation: stands `ids` on it, and answers the rays of all placed feet.
    ///
    /// # Errors
    /// If an id is stale.
    pub fn carry(&self, world: &mut World, ids: &[CharacterId]) -> Result<()> {
        let floor: Floor = self.floor;
        for &id in ids {
            let mut transform: Affine3A = world.transform(id)?.into();
            transform.translation = floor.under(transform.translation.into()).into();
            world.set_transform(id, transform)?;
        }
        let ground = world.query_ground(&mut CallingThread)?;
        for (ray, hit) in ground.queries.iter().zip(ground.hits) {
            let origin = Vec3::from(ray.origin);
            let found =
                GroundHit { normal: floor.normal(origin).into(), distance: origin.y - floor.height(origin) };
            *hit = if (0.0..=ray.length).contains(&found.distance) { found } else { GroundHit::MISS };
        }
        Ok(())
    }
}
