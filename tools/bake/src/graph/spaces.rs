//! Blend spaces: where their samples lie, and the Delaunay triangulation between them.

use glam::{DMat2, DVec2, DVec3};
use sinew_formats::records::{
    EdgeRecord, InputRecord, MAX_GRAPH_DEPTH, NodeKind as Stored, SpaceRecord, Term, TriangleRecord,
};
use sinew_source::Result;
use sinew_source::graph::{Node, NodeKind, Origin, Text};
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::Compiler;
use super::expression::{Use, constant, parse};
use super::nodes::Context;
use super::summary::Summary;
use super::tables::{extend, push};

/// The update looks through a space's triangles one by one.
const MAX_SAMPLES: usize = 1024;

impl<'a> Compiler<'a> {
    pub(super) fn space(
        &mut self,
        by: &[Text],
        samples: &'a [(Node, Option<Vec<f64>>)],
        origin: &Origin,
        context: &Context<'a>,
    ) -> Result<Summary> {
        if !(1..=2).contains(&by.len()) || samples.len() > MAX_SAMPLES {
            return Err(origin.error(format!(
                "a blend space has one or two coordinates, and up to {MAX_SAMPLES} samples"
            )));
        }
        let placed: Vec<(&Node, [f32; 2])> = self.place(samples, by.len(), context)?;
        let inner: Context = self.in_step(context, origin);
        let kind = if by.len() == 1 { Stored::Line } else { Stored::Plane };
        self.record_node(kind, origin, context, |compiler, record| {
            let (mut inputs, mut terms, mut players) = (Vec::new(), Vec::new(), Vec::new());
            for &(node, position) in &placed {
                let first: usize = compiler.tables.players.len();
                inputs.push(InputRecord { position, ..compiler.input(node, &inner, &mut terms)? });
                players.push((compiler.tables.players.len() > first).then_some(first));
            }
            record.items = compiler.store_inputs(&inputs, origin)?;
            record.value = compiler.expression(&by[0], Use::Weight)?;
            if let Some(y) = by.get(1) {
                let y: Term = compiler.expression(y, Use::Weight)?;
                record.detail = compiler.triangulate(y, &inputs, origin)?;
            }
            if samples.iter().any(|(_, at)| at.is_none()) {
                compiler.groups.match_velocities(record.items, players);
            }
            Summary::of_any(by.len() + 1, &terms)
        })
    }

    /// The samples with their positions, in the order of those.
    fn place(
        &mut self,
        samples: &'a [(Node, Option<Vec<f64>>)],
        dimensions: usize,
        context: &Context,
    ) -> Result<Vec<(&'a Node, [f32; 2])>> {
        let mut placed: Vec<(&Node, [f32; 2])> = Vec::new();
        for (node, at) in samples {
            let position: [f64; 2] = match at.as_deref() {
                Some(&[x]) if dimensions == 1 => [x, 0.0],
                Some(&[x, y]) if dimensions == 2 => [x, y],
                Some(_) => {
                    return Err(node
                        .origin
                        .error(format!("`at` needs one number for each of the {dimensions} in `by`")));
                }
                None if dimensions == 1 => {
                    [(self.velocity(node, 0)? * context.speed).with_y(0.0).length(), 0.0]
                }
                None => self.velocity(node, 0).map(|it| [it.x * context.speed, it.z * context.speed])?,
            };
            if !position.iter().all(|coordinate| coordinate.abs() < 1e9) {
                return Err(node.origin.error("a sample must lie within ±1e9"));
            }
            // Adding 0 turns -0 into 0.
            placed.push((node, position.map(|coordinate| coordinate as f32 + 0.0)));
        }
        placed.sort_by(|(_, a), (_, b)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        if let Some([(first, at), (second, _)]) = placed.array_windows().find(|[a, b]| a.1 == b.1) {
            let (first, other, at) = (describe(first), describe(second), &at[..dimensions]);
            let help =
                "give each its own `at`; a clip made in place has no velocity until [clips] gives it one";
            return Err(second
                .origin
                .error(format!("{first} and {other} are both at {at:?}"))
                .with_help(help));
        }
        Ok(placed)
    }

    /// Of the one clip that `node` plays, through any constant speeds and mirrors.
    fn velocity(&mut self, node: &Node, depth: usize) -> Result<DVec3> {
        let unknown = || {
            node.origin
                .error("this isn't one clip at one speed, so it has no velocity")
                .with_help("give it an `at`")
        };
        let fixed = |text: Option<&Text>, purpose: Use, default: f32| match text {
            Some(text) => {
                constant(*parse(text, purpose, &self.graph.parameters)?.last().ok_or_else(unknown)?)
                    .ok_or_else(unknown)
            }
            None => Ok(default),
        };
        let (speed, mirrored) =
            (fixed(node.speed.as_ref(), Use::Number, 1.0)?, fixed(node.mirror.as_ref(), Use::Bool, 0.0)?);
        let mut velocity: DVec3 = match &node.kind {
            NodeKind::Play(name) if self.named.contains_key(&*name.text) && depth < MAX_GRAPH_DEPTH => {
                self.velocity(self.named[&*name.text], depth + 1)?
            }
            NodeKind::Play(name) if depth < MAX_GRAPH_DEPTH => {
                self.character.clips[self.find_clip(name, true)?].travel_velocity()
            }
            NodeKind::Clip(name) => self.character.clips[self.find_clip(name, false)?].travel_velocity(),
            _ => return Err(unknown()),
        };
        if mirrored != 0.0 {
            velocity[self.need_mirror(&node.origin)?.axis] *= -1.0;
        }
        Ok(velocity * f64::from(speed))
    }

    /// Collinear samples have no triangles, and their hull runs along the line.
    fn triangulate(&mut self, y: Term, inputs: &[InputRecord], origin: &Origin) -> Result<u16> {
        let points: Vec<DVec2> =
            inputs.iter().map(|input| DVec2::from(input.position.map(f64::from))).collect();
        let mut mesh: DelaunayTriangulation<Point2<f64>> = DelaunayTriangulation::new();
        // The samples are distinct, so each becomes the vertex with its own index.
        for point in &points {
            let point = spade::mitigate_underflow(Point2::new(point.x, point.y));
            mesh.insert(point)
                .map_err(|cause| origin.error(format!("the samples can't be triangulated: {cause}")))?;
        }
        let faces =
            mesh.inner_faces().map(|face| sorted(face.vertices().map(|vertex| vertex.fix().index() as u16)));
        let triangles: Vec<TriangleRecord> = faces.filter_map(|corners| triangle(corners, &points)).collect();
        let mut hull: Vec<[u16; 2]> = match triangles.is_empty() {
            true => along_line(&points),
            false => mesh
                .convex_hull()
                .map(|edge| sorted(edge.vertices().map(|end| end.fix().index() as u16)))
                .collect(),
        };
        hull.sort_unstable();
        let space = SpaceRecord {
            y,
            triangles: extend(&mut self.tables.triangles, &triangles, origin)?,
            hull: extend(&mut self.tables.edges, &Vec::from_iter(hull.into_iter().map(EdgeRecord)), origin)?,
        };
        push(&mut self.tables.spaces, space, origin)
    }
}

fn sorted<const N: usize>(mut indices: [u16; N]) -> [u16; N] {
    indices.sort_unstable();
    indices
}

/// `None` for a sliver that is only the rounding of collinear points.
fn triangle(corners: [u16; 3], points: &[DVec2]) -> Option<TriangleRecord> {
    let [a, b, c] = corners.map(|corner| points[usize::from(corner)]);
    let sides = DMat2::from_cols(b - a, c - a);
    let longest: f64 = [b - a, c - a, c - b].map(DVec2::length).into_iter().fold(0.0, f64::max);
    let size: f64 = [a, b, c].map(DVec2::length).into_iter().fold(0.0, f64::max);
    let gradients: [[f64; 2]; 2] = sides.inverse().transpose().to_cols_array_2d();
    let is_thick: bool = sides.determinant().abs() / longest > 2.0 * f64::from(f32::EPSILON) * size;
    is_thick.then_some(TriangleRecord { origin: a.into(), gradients, corners, reserved: 0 })
}

/// Each point joined to the next along the line that they lie on.
fn along_line(points: &[DVec2]) -> Vec<[u16; 2]> {
    let offsets = points.iter().map(|&point| point - points[0]);
    let direction: DVec2 = offsets.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    let mut order: Vec<u16> = (0..points.len() as u16).collect();
    order.sort_by(|&a, &b| {
        points[usize::from(a)].dot(direction).total_cmp(&points[usize::from(b)].dot(direction))
    });
    order.array_windows().map(|&ends| sorted(ends)).collect()
}

fn describe(node: &Node) -> String {
    match (&node.name, &node.kind) {
        (Some(name), _) => format!("{name:?}"),
        (None, NodeKind::Play(name) | NodeKind::Clip(name)) => format!("{:?}", name.text),
        _ => "a node without a name".into(),
    }
}
