//! The ground of a picture, as obstacles for rigid bodies.

use glam::{Vec3, vec3};
use sinew_runtime::{Obstacle, ObstacleShape};

use super::ground::{Floor, RISER, TREAD, Terrain};

/// In sizes of the figure: how far stairs and bumps go each way, and the step between two heights of the bumps.
const REACH: f32 = 12.0;
const SPACING: f32 = 1.0 / 16.0;

/// It owns what its obstacles borrow.
pub struct Ground {
    floor: Floor,
    heights: Vec<f32>,
}

impl Ground {
    const COLUMNS: usize = (2.0 * REACH / SPACING) as usize + 1;

    pub(super) fn of(floor: Floor) -> Self {
        let along = |sample: usize| (sample as f32 * SPACING - REACH) * floor.size;
        let samples = (0..Self::COLUMNS.pow(2)).filter(|_| floor.terrain == Terrain::Bumps);
        Self {
            floor,
            heights: samples
                .map(|it| floor.height(vec3(along(it % Self::COLUMNS), 0.0, along(it / Self::COLUMNS))))
                .collect(),
        }
    }

    /// How many heights they have.
    pub fn height_count(&self) -> u32 {
        self.heights.len() as u32
    }

    /// In the world.
    pub fn obstacles(&self) -> Vec<Obstacle<'_>> {
        let Floor { size, terrain, .. } = self.floor;
        let step = |number: i32| ObstacleShape::Box {
            centre: (vec3(0.0, RISER * number as f32 - 0.5, TREAD * (number as f32 - 0.5) + 0.5) * size)
                .into(),
            rotation: [0.0, 0.0, 0.0, 1.0],
            half_size: (vec3(REACH, 0.5, 0.5) * size).into(),
        };
        let (origin, steps) = ([-REACH * size, 0.0, -REACH * size], (REACH / TREAD) as i32);
        let shapes: Vec<ObstacleShape> = match terrain {
            Terrain::Stairs => (-steps..=steps).map(step).collect(),
            Terrain::Bumps => vec![ObstacleShape::HeightField {
                origin,
                spacing: [SPACING * size; 2],
                columns: Self::COLUMNS,
                heights: &self.heights,
            }],
            _ => vec![ObstacleShape::Plane { point: [0.0; 3], normal: self.floor.normal(Vec3::ZERO).into() }],
        };
        shapes.into_iter().map(Obstacle::from).collect()
    }
}
