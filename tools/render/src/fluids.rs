//! Fluids in a picture: liquid as a surface, and smoke as a volume.

use glam::{Affine3A, UVec3, Vec3};
use sinew_formats::records::fluids::FluidRecord;
use sinew_runtime::{CharacterId, FluidMethod, FluidStatus, Pack, SurfaceVertex, World};
use sinew_source::Result;

use super::camera::Camera;
use super::canvas::Canvas;
use super::cloud::Cloud;
use super::raster::Raster;
use super::solids::Solid;
use super::surface::lit;
use super::theme;

/// The fluids of some characters, in the world.
#[derive(Clone, Debug, Default)]
pub struct Fluids {
    /// Each with how much of what lies in it is hidden.
    pub liquids: Vec<(Solid, f32)>,
    /// The smoke.
    pub clouds: Vec<Cloud>,
    /// The corners of each tank that has walls, with a bit of their numbers for each axis.
    pub tanks: Vec<[Vec3; 8]>,
    /// The numbers of the characters that have turned into a fluid, and so aren't drawn.
    pub melted: Vec<usize>,
}

impl Fluids {
    /// Those of the characters `ids`, of the world's first crowd.
    pub fn of(world: &mut World, ids: &[CharacterId]) -> Result<Self> {
        let (pack, mut all): (&Pack, _) = (world.pack(0)?, Self::default());
        for (number, &id) in ids.iter().enumerate() {
            for (index, record) in pack.fluid_tables().fluids.iter().enumerate() {
                let Ok(Some(FluidStatus { tank, cells, bounds, .. })) = world.fluid(id, index) else {
                    continue;
                };
                let (place, cells, color) =
                    (Affine3A::from(tank), UVec3::from(cells), Vec3::from(record.color));
                all.melted.extend((record.skins.len > 0).then_some(number));
                if record.has(FluidRecord::WALLS) && record.method() != FluidMethod::Mpm {
                    let corner = |bits: usize| {
                        Vec3::from([0, 1, 2].map(|axis| (bits >> axis & 1) as f32)) * cells.as_vec3() - 0.5
                    };
                    all.tanks.push(std::array::from_fn(|bits| place.transform_point3(corner(bits))));
                }
                if record.method() == FluidMethod::Smoke {
                    let mut densities: Vec<f32> = vec![0.0; cells.element_product() as usize];
                    world.fluid_volume(id, index, &mut densities)?;
                    all.clouds.extend(bounds.map(|it| Cloud {
                        place,
                        cells,
                        densities,
                        bounds: [it.min, it.max],
                        color,
                    }));
                } else {
                    let opacity: f32 = if record.method() == FluidMethod::Mpm { 1.0 } else { 0.8 };
                    all.liquids.push((surface(world, id, index, color)?, opacity));
                }
            }
        }
        Ok(all)
    }

    /// What the camera should take in.
    pub(super) fn outline(&self) -> impl Iterator<Item = Vec3> {
        let liquids = self.liquids.iter().flat_map(|(solid, _)| solid.points.iter().map(|point| point[0]));
        liquids.chain(self.tanks.iter().flatten().copied()).chain(self.clouds.iter().flat_map(Cloud::corners))
    }

    /// The twelve edges of each tank.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let pairs = || {
            (0..8)
                .flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner | bit]))
                .filter(|[from, to]| from != to)
        };
        self.tanks.iter().flat_map(move |corners| pairs().map(|ends| ends.map(|end| corners[end])))
    }

    /// Over a picture whose depths are those of `behind`.
    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, behind: &Raster) {
        canvas.lines(
            self.edges().filter_map(|edge| camera.project_line(edge)),
            1.0,
            theme::FAINT_TEXT.with_w(0.35),
        );
        for (solid, opacity) in &self.liquids {
            let points = Vec::from_iter(solid.points.iter().map(|point| camera.project(point[0])));
            let mut raster = Raster::new(canvas, &points, &solid.triangles, |_, _| true);
            raster.hide_behind(behind);
            raster.paint(canvas, |triangle, weights| {
                let normal: Vec3 = solid.normal_at(camera, triangle, weights);
                let (gloss, glancing) =
                    (normal.dot(Vec3::new(-0.25, 0.34, 0.9)).max(0.0).powi(60), (1.0 - normal.z).powi(3));
                (lit(solid.color, normal) + 0.35 * gloss + 0.1 * glancing)
                    .min(Vec3::ONE)
                    .extend((opacity + glancing).min(1.0))
            });
        }
        self.clouds.iter().for_each(|cloud| cloud.draw(canvas, camera, behind));
    }
}

fn surface(world: &mut World, id: CharacterId, fluid: usize, color: Vec3) -> Result<Solid> {
    let [vertex_count, triangle_count] = world.fluid_surface(id, fluid, &mut [], &mut [])?;
    let (mut vertices, mut triangles) =
        (vec![SurfaceVertex::default(); vertex_count], vec![[0; 3]; triangle_count]);
    world.fluid_surface(id, fluid, &mut vertices, &mut triangles)?;
    Ok(Solid {
        points: vertices.iter().map(|it| [it.position.into(), it.normal.into()]).collect(),
        triangles,
        color,
    })
}
