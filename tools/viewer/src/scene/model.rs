//! A pack on the GPU, and the draws that show one character or a crowd of them.

use std::mem::offset_of;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sinew_runtime::{
    Deformer, Kernels, Matrix3x4, MatrixLayout, Mesh, Pack, PaletteFormat, PosedMesh, Row, Skinning, Vertex,
    VertexLayout, VertexStream,
};
use sinew_tools::Result;
use sinew_tools::bake::evaluate::draped;
use sinew_tools::render::{Ground, Solid, obstacle_solids};

use super::geometry::{Weights, morphed};
use super::{Geometry, Palettes, Style, View, bones};
use crate::asset::{Asset, MeshLook};
use crate::gpu::{Draw, Gpu, Pass};
use crate::play::{Actor, Crowd};

const NEAR_BONES: usize = 0;
const DISTANT_BONES: usize = 1;
const FIRST_MESH: usize = 2;

pub struct Model {
    asset: Arc<Asset>,
    style: Style,
    is_crowd: bool,
    parts: Vec<Part>,
    /// The ground that the GPU has, and how many meshes that and the obstacles are.
    scenery: Option<(Option<Arc<Ground>>, usize)>,
}

struct Part {
    palettes: Palettes,
    skinning: Skinning,
    /// The simulations that move it.
    movers: Vec<usize>,
    /// The morph weights that its vertex buffer holds.
    weights: Vec<f32>,
}

/// A character that is drawn in full.
struct Posed<'p> {
    /// Where its skeleton's palette lies, in bytes.
    palette: usize,
    transform: Affine3A,
    /// In the world. They are needed only by meshes that the skeleton's palette can't skin.
    joints: Vec<Matrix3x4>,
    curves: &'p [f32],
    simulated: &'p [Vec<[f32; 3]>],
}

impl Model {
    /// The one in `slot`, after making it afresh if it doesn't suit.
    pub fn suiting<'m>(
        slot: &'m mut Option<Self>,
        gpu: &mut Gpu,
        asset: &Arc<Asset>,
        style: &Style,
        is_crowd: bool,
    ) -> Result<&'m mut Self> {
        if slot.as_ref().is_none_or(|it| !Arc::ptr_eq(&it.asset, asset)) {
            gpu.forget_textures();
        }
        let kept = slot
            .take()
            .filter(|it| Arc::ptr_eq(&it.asset, asset) && (&it.style, it.is_crowd) == (style, is_crowd));
        Ok(slot.insert(kept.map_or_else(|| Self::new(gpu, asset, style, is_crowd), Ok)?))
    }

    fn new(gpu: &mut Gpu, asset: &Arc<Asset>, style: &Style, is_crowd: bool) -> Result<Self> {
        let pack = asset.pack();
        let (weights, plain) =
            (style.tint.as_ref().and_then(|tint| Weights::new(asset, tint)), MeshLook::default());
        let (mut meshes, mut parts) =
            (Vec::from(bones::near_and_distant(asset, weights.as_ref())), Vec::new());
        for (index, mesh) in pack.meshes().enumerate() {
            let movers =
                Vec::from_iter((0..).zip(pack.simulations()).filter(|it| it.1.moves(index)).map(|it| it.0));
            let skinning: Skinning = style.skinning.unwrap_or(mesh.skinning());
            let palettes = match skinning {
                _ if !is_crowd && (style.on_cpu || mesh.cache_frames() > 0 || !movers.is_empty()) => {
                    Palettes::Identity
                }
                Skinning::DualQuaternion => Palettes::DualQuaternions,
                _ if mesh.shares_binds() => Palettes::Skeleton,
                _ => Palettes::Matrices,
            };
            let look: &MeshLook = asset.looks.get(index).filter(|_| !style.is_plain).unwrap_or(&plain);
            meshes.push(Geometry::of_mesh(&mesh, look, palettes, weights.as_ref())?);
            parts.push(Part { palettes, skinning, movers, weights: vec![0.0; mesh.morphs().len()] });
        }
        gpu.set_meshes(0, &meshes);
        gpu.set_clouds(&[], Vec3::ZERO);
        Ok(Self { asset: Arc::clone(asset), style: style.clone(), is_crowd, parts, scenery: None })
    }

    pub fn draw_actor(&mut self, gpu: &mut Gpu, actor: &Actor, view: &View) -> Result<Vec<Draw>> {
        let (pack, layout) = (self.asset.pack(), MatrixLayout::default());
        let mut curves: Vec<f32> = actor.curves.clone();
        for shape in &self.asset.shapes {
            if let Some(&held) = view.shapes.get(&shape.name) {
                shape.curves.iter().for_each(|&curve| curves[curve] = held);
            }
        }
        let posed = Posed {
            palette: 0,
            transform: actor.transform,
            joints: actor.joints.clone(),
            curves: &curves,
            simulated: &actor.simulated,
        };
        for (index, (mesh, part)) in pack.meshes().zip(&mut self.parts).enumerate() {
            let weights: Vec<f32> = mesh.morphs().map(|morph| morph.weight(curves[morph.curve()])).collect();
            if part.palettes == Palettes::Identity {
                gpu.set_vertices(FIRST_MESH + index, &part.deformed(pack, mesh, &posed)?);
            } else if weights != part.weights {
                gpu.set_vertices(FIRST_MESH + index, &morphed(&mesh, &weights)?);
                part.weights = weights;
            }
        }
        let mut palette = vec![0; layout.size(pack.skeleton())];
        Kernels::new(pack.skeleton()).palette(&actor.joints, &layout, &mut palette)?;
        let is_bare: bool =
            pack.skeleton().joint_count() == 1 && pack.meshes().len() == 0 && pack.fluid_names().len() > 0;
        let shown: &[Posed] = if actor.fluids.melted.is_empty() && !is_bare { &[posed] } else { &[] };
        self.draw(gpu, &palette, shown, view)
    }

    /// The ground, the obstacles and the fluids. Only the fluids are uploaded in every frame.
    pub fn draw_scenery(&mut self, gpu: &mut Gpu, actor: &Actor, eye: Vec3) -> Vec<Draw> {
        let first: usize = FIRST_MESH + self.parts.len();
        let address = |ground: &Option<Arc<Ground>>| ground.as_ref().map(Arc::as_ptr);
        let kept = self.scenery.take().filter(|(ground, _)| address(ground) == address(&actor.ground));
        let &mut (_, still) = self.scenery.insert(kept.unwrap_or_else(|| {
            let of_ground =
                |ground: &Arc<Ground>| [ground.solids(), obstacle_solids(&self.asset.obstacles)].concat();
            let solids: Vec<Solid> = actor.ground.iter().flat_map(of_ground).collect();
            gpu.set_meshes(first, &Vec::from_iter(solids.iter().map(Geometry::of_solid)));
            (actor.ground.clone(), solids.len())
        }));
        let liquids = || actor.fluids.liquids.iter().filter(|it| !it.0.triangles.is_empty());
        gpu.set_meshes(first + still, &Vec::from_iter(liquids().map(|it| Geometry::of_solid(&it.0))));
        gpu.set_clouds(&actor.fluids.clouds, eye);
        let of_liquids =
            liquids().map(
                |&(_, opacity)| if opacity < 1.0 { &[Pass::Liquid][..] } else { &[Pass::Shadow, Pass::Body] },
            );
        let passes = std::iter::repeat_n(&[Pass::Body][..], still).chain(of_liquids);
        (first..)
            .zip(passes)
            .map(|(mesh, passes)| Draw { mesh, palettes: Palettes::Identity, passes, instances: vec![0] })
            .collect()
    }

    /// The nearest `solid` in full, and the others in view as a few plain bones.
    pub fn draw_crowd(&self, gpu: &mut Gpu, crowd: &Crowd, solid: usize, view: &View) -> Result<Vec<Draw>> {
        let (skeleton, output) = (self.asset.pack().skeleton(), &crowd.stage.output);
        let mut offsets: Vec<usize> = crowd.stage.read(|world| {
            let offset = |&member: &usize| Ok(world.output_range(crowd.members[member].0)?.start);
            crowd.in_view.iter().map(offset).collect::<Result<_>>()
        })?;
        let far: Vec<usize> = offsets.split_off(solid.min(offsets.len()));
        let needs_joints: bool = self.parts.iter().any(|part| part.palettes != Palettes::Skeleton);
        let joints = skeleton.joints().filter(|_| needs_joints);
        let binds: Vec<Affine3A> =
            joints.map(|joint| Affine3A::from(Matrix3x4(*joint.inverse_bind)).inverse()).collect();
        let curves = vec![0.0; skeleton.curves().len()];
        let posed = |(&member, palette): (&usize, usize)| {
            let matrices: &[Matrix3x4] = bytemuck::cast_slice(&output[palette..][..48 * binds.len()]);
            let joints =
                matrices.iter().zip(&binds).map(|(&matrix, &bind)| (Affine3A::from(matrix) * bind).into());
            Posed {
                palette,
                transform: crowd.members[member].1,
                joints: joints.collect(),
                curves: &curves,
                simulated: &[],
            }
        };
        let near: Vec<Posed> = crowd.in_view.iter().zip(offsets).map(posed).collect();
        let mut draws: Vec<Draw> = self.draw(gpu, output, &near, view)?;
        draws.push(Draw {
            mesh: DISTANT_BONES,
            palettes: Palettes::Skeleton,
            passes: &[Pass::Body],
            instances: far,
        });
        Ok(draws)
    }

    fn draw(
        &self,
        gpu: &mut Gpu,
        of_skeletons: &[u8],
        characters: &[Posed],
        view: &View,
    ) -> Result<Vec<Draw>> {
        let mut of_skins: Vec<u8> = bytemuck::bytes_of(&Matrix3x4::IDENTITY).to_vec();
        let mut draws: Vec<Draw> = Vec::new();
        for (index, (mesh, part)) in self.asset.pack().meshes().zip(&self.parts).enumerate() {
            if view.meshes && mesh.triangle_count() > 0 && !view.hidden_meshes.contains(mesh.name()) {
                let instances = characters.iter().map(|it| part.palette(mesh, it, &mut of_skins));
                draws.push(Draw {
                    mesh: FIRST_MESH + index,
                    palettes: part.palettes,
                    passes: if view.skeleton {
                        &[Pass::Shadow, Pass::Dimmed]
                    } else {
                        &[Pass::Shadow, Pass::Body]
                    },
                    instances: instances.collect::<Result<_>>()?,
                });
            }
        }
        if view.skeleton || draws.is_empty() {
            draws.push(Draw {
                mesh: NEAR_BONES,
                palettes: Palettes::Skeleton,
                passes: if draws.is_empty() { &[Pass::Shadow, Pass::Body] } else { &[Pass::Above] },
                instances: characters.iter().map(|it| it.palette).collect(),
            });
        }
        gpu.set_palettes(of_skeletons, &of_skins)?;
        Ok(draws)
    }
}

impl Part {
    /// Where the palette lies that skins `mesh` for `character`, after adding it to `of_skins` if need be.
    fn palette(&self, mesh: Mesh, character: &Posed, of_skins: &mut Vec<u8>) -> Result<usize> {
        let format = match self.palettes {
            Palettes::Skeleton => return Ok(character.palette),
            Palettes::Identity => return Ok(0),
            Palettes::Matrices => PaletteFormat::Matrix,
            Palettes::DualQuaternions => PaletteFormat::ScaledDualQuaternion,
        };
        let (start, mut scratch) = (of_skins.len(), Vec::new());
        of_skins.resize(start + mesh.skin().len() * format.size(), 0);
        self.pose(mesh, character, &mut scratch)?.write_palette(format, &mut of_skins[start..])?;
        Ok(start)
    }

    /// Its vertices as the runtime deforms them on the CPU.
    fn deformed(&self, pack: &Pack, mesh: Mesh, character: &Posed) -> Result<Vec<Vertex>> {
        let (mut scratch, mut of_cloth) = (Vec::new(), Vec::new());
        let points = |&it: &usize| Some((pack.simulation(it)?, character.simulated.get(it)?.as_slice()));
        let simulated = Vec::from_iter(self.movers.iter().filter_map(points));
        let posed: PosedMesh = draped(
            self.pose(mesh, character, &mut scratch)?,
            &simulated,
            character.transform,
            &mut of_cloth,
        )?;
        let mut vertices: Vec<Vertex> = mesh.vertices().to_vec();
        let [position, normal] =
            [offset_of!(Vertex, position), offset_of!(Vertex, normal)].map(|it| Some(it as u16));
        let layout = VertexLayout::new(size_of::<Vertex>() as u16, position, normal, None);
        posed.write(&mut [VertexStream { bytes: bytemuck::cast_slice_mut(&mut vertices), layout }])?;
        Ok(vertices)
    }

    fn pose<'s>(
        &self,
        mesh: Mesh<'s>,
        character: &Posed,
        scratch: &'s mut Vec<Row>,
    ) -> Result<PosedMesh<'s>> {
        let deformer = Deformer::new(mesh).skinning(self.skinning).placed(character.transform.into());
        scratch.resize(deformer.scratch_rows(), Row::default());
        Ok(deformer.pose(&character.joints, character.curves, scratch)?)
    }
}
