//! Matching nodes. Their databases are built afterwards, each once, however many places play its node.

use sinew_formats::ClipKind;
use sinew_formats::records::matching::{MAX_TAGS, MatcherRecord, TagRecord};
use sinew_formats::records::{NodeKind as Stored, Term};
use sinew_source::edit::Mirror;
use sinew_source::graph::{Origin, Text};
use sinew_source::matching::{Feature, Matching, Measure};
use sinew_source::{Result, edit};

use super::expression::Use;
use super::nodes::Context;
use super::summary::Summary;
use super::tables::{extend, push};
use super::{Compiler, seconds};
use crate::matching::Recipe;

/// The default leash, as a share of the hips' height above the feet.
const LEASH: f64 = 0.17;

impl<'a> Compiler<'a> {
    pub(super) fn matching(
        &mut self,
        matching: &'a Matching,
        origin: &'a Origin,
        context: &Context,
    ) -> Result<Summary> {
        if matching.tags.len() > MAX_TAGS {
            return Err(origin.error(format!("a node can have only {MAX_TAGS} tags")));
        }
        if context.speed < 0.0 {
            return Err(origin.error("matched motion can't play in reverse"));
        }
        let mut tags: Vec<TagRecord> = Vec::new();
        for tag in &matching.tags {
            let (require, forbid) = (
                self.term_or(tag.require.as_ref(), Use::Bool, 0.0)?,
                self.term_or(tag.forbid.as_ref(), Use::Bool, 0.0)?,
            );
            tags.push(TagRecord { name: self.tables.name(&tag.name.text), require, forbid });
        }
        let positive = |value: f64| seconds(value, origin).map(|it| it.max(1e-6));
        let matcher = MatcherRecord {
            key: self.key(&format!("match {}", context.label)),
            velocity: self.vector(matching.velocity.as_ref(), "velocity")?,
            facing: self.vector(matching.facing.as_ref(), "facing")?,
            interval: self.expression(&matching.interval, Use::Number)?,
            tags: extend(&mut self.tables.tags, &tags, origin)?,
            database: self.database(matching, origin)?,
            node: self.next_node(),
            follows: matching.follows as u32,
            half_life: positive(matching.half_life)?,
            turn_half_life: positive(matching.turn_half_life)?,
            leash: positive(matching.leash.unwrap_or_else(|| LEASH * self.hip_height()))?,
            duration: context.duration(matching.duration, origin)?,
            jump_cost: seconds(matching.jump_cost, origin)?,
            speed: context.speed as f32,
        };
        self.record.inertializes = 1;
        self.record_node(Stored::Match, origin, context, |compiler, record| {
            record.detail = push(&mut compiler.tables.matchers, matcher, origin)?;
            compiler
                .record_node(Stored::Empty, origin, &context.below(true), |_, _| Ok(Summary::default()))?;
            // A sample, its mirror image, and what joins that to the sum.
            Ok(Summary { kind: Some(ClipKind::Pose), commands: 3, poses: 2, ..Summary::default() })
        })
    }

    pub(super) fn term_or(&mut self, text: Option<&Text>, purpose: Use, default: f32) -> Result<Term> {
        text.map_or(Ok(Term::constant(default)), |text| self.expression(text, purpose))
    }

    /// By default the parameters `NAME_x` and `NAME_z`, as far as the graph has them.
    fn vector(&mut self, given: Option<&[Text; 2]>, name: &str) -> Result<[Term; 2]> {
        let (parameters, names) = (&self.graph.parameters, ["x", "z"].map(|axis| format!("{name}_{axis}")));
        let declared = names.map(|name| parameters.iter().map(|it| &it.name).find(|it| it.text == name));
        let [x, z] = given.map_or(declared, |texts| texts.each_ref().map(Some));
        Ok([self.term_or(x, Use::Number, 0.0)?, self.term_or(z, Use::Number, 0.0)?])
    }

    /// Without feet, half of the skeleton's height stands in.
    fn hip_height(&self) -> f64 {
        let skeleton = &self.character.skeleton;
        let (feet, heights) = (
            edit::find_feet(skeleton),
            Vec::from_iter(skeleton.rest_model().iter().map(|it| it.translation.y)),
        );
        let span = || {
            heights.iter().fold(f64::MIN, |a, &b| a.max(b)) - heights.iter().fold(f64::MAX, |a, &b| a.min(b))
        };
        edit::hips(skeleton, &feet)
            .map(|hips| heights[hips] - heights[feet[0]])
            .filter(|&it| it > 0.0)
            .unwrap_or_else(|| 0.5 * span())
    }

    fn database(&mut self, matching: &'a Matching, origin: &'a Origin) -> Result<u16> {
        if let Some(index) = self.recipes.iter().position(|it| std::ptr::eq(it.matching, matching)) {
            return Ok(index as u16);
        }
        let skeleton = &self.character.skeleton;
        let features: Vec<Feature> = match &matching.features[..] {
            [] => Feature::of_biped(skeleton, &edit::find_feet(skeleton))
                .map_err(|error| origin.error(error.cause))?,
            given => given.to_vec(),
        };
        let joints = features.iter().filter_map(|feature| match feature.measure {
            Measure::Position(joint) | Measure::Velocity(joint) => Some(joint),
            _ => None,
        });
        if joints.clone().any(|joint| joint >= skeleton.joints.len()) {
            return Err(origin.error("a feature's joint isn't in the skeleton"));
        }
        let has_sides = |mirror: &Mirror| mirror.has_pairs() && mirror.axis != 1;
        let is_mirrored: bool = matching.mirrored.unwrap_or_else(|| {
            self.graph.mirror.as_ref().map_or_else(|| has_sides(&Mirror::of(skeleton)), has_sides)
        });
        let mirror: Option<Mirror> = is_mirrored.then(|| self.need_mirror(origin).cloned()).transpose()?;
        self.recipes.push(Recipe { matching, features, mirror, origin });
        Ok(self.recipes.len() as u16 - 1)
    }
}
