//! `[cloth.NAME]`.

use glam::DVec3;
use sinew_formats::records::dynamics::MAX_POINTS;

use super::cape;
use super::region::Region;
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::dynamics::{Sheet, Simulation, Spring, Weave, subdivide};
use crate::source::{Character, Mesh};

keys! {
    /// A cloth needs a `mesh`, a `sheet` or a `proxy`.
    pub(crate) static KEYS as "`[cloth.NAME]`" in "dynamics.md" with super::SHARED {
        /// The mesh that the cloth moves. With no `sheet` or `proxy`, this mesh's own vertices are
        /// simulated.
        mesh: Text,
        /// Cuts each triangle of `mesh` into four, up to 3 times. Not for a mesh with morph targets.
        subdivide: Whole => "0",
        /// A simpler mesh to simulate, which a thick or dense `mesh` then follows.
        proxy: Text,
        /// A flat grid to simulate, in place of a proxy. With no `mesh`, the grid becomes a mesh with the
        /// cloth's name.
        sheet: Of(&SHEET_KEYS),
        /// Vertices of `mesh` that are further than this from the proxy or the sheet don't follow it.
        reach: Number => "No limit",
        /// The points that stay on the skin.
        pin: List(&Of(&super::region::KEYS)) => "A sheet's top row; otherwise required",
        /// One number is the stiffness against stretching, in hertz.
        stiffness: Any(&[Number, Of(&WEAVE_KEYS)]),
        /// The damping ratio of the links between points.
        damping: Number => "0.3",
        /// How far the points stay from colliders.
        radius: Number => "A fifth of an edge",
        /// The fraction by which the cloth may stretch between a point and its nearest pins. `false` sets
        /// no limit.
        max_stretch: Any(&[Number, False]) => "0",
        /// The furthest that a point moves from its skinned place.
        max_distance: Number => "No limit",
        /// `false` lets the cloth pass through itself, which is quicker.
        self_collision: Bool => "`true`",
    }

    /// A flat grid of cloth.
    static SHEET_KEYS as "A sheet" in "dynamics.md" {
        /// Four corners, as seen from the front: the top two, and then the bottom two. `"cape"` fits them to
        /// a humanoid's back.
        corners: Any(&[List(&Vector), Words(&["cape"])]) => REQUIRED,
        /// The number of points across and down.
        size: Pair => REQUIRED,
        /// The joint that carries the sheet.
        joint: Text,
        /// In place of `joint`: the mesh whose nearest vertices give the sheet its skin weights.
        skin: Text => "The cloth's `mesh`",
    }

    /// Frequencies in hertz. 0 leaves that kind of link out.
    static WEAVE_KEYS as "A cloth's stiffness" in "dynamics.md" {
        /// Stiffness against stretching.
        structural: Number => "1000",
        /// Stiffness against skewing.
        shear: Number => "30",
        /// Stiffness against folding.
        bend: Number => "8",
    }
}

pub(super) fn names_a_mesh(table: &Table) -> bool {
    let skin = table.entries("sheet").unwrap_or_default().iter().any(|(key, _)| key.str() == Ok("skin"));
    skin || table.get("mesh").or(table.get("proxy")).is_some()
}

pub(super) fn subdivide_mesh(table: &Table, character: &mut Character) -> Result<()> {
    let Some(times) = table.get("subdivide") else { return Ok(()) };
    let moved: Option<usize> = table.read("mesh", |mesh| find_mesh(mesh, character))?;
    let mesh: &mut Mesh = &mut character.meshes[moved.ok_or_else(|| times.error("it needs a `mesh`"))?];
    for _ in 0..times.number_that("0, 1, 2 or 3", |it| [0.0, 1.0, 2.0, 3.0].contains(&it))? as usize {
        *mesh = subdivide(mesh).map_err(|error| times.blame(error))?;
    }
    Ok(())
}

pub(super) fn read(name: &Value, table: &Table, character: &mut Character) -> Result<Simulation> {
    let mut moved: Option<usize> = table.read("mesh", |mesh| find_mesh(mesh, character))?;
    let (surface, top_row): (Mesh, usize) = match (table.get("sheet"), table.get("proxy"), moved) {
        (Some(_), Some(proxy), _) => return Err(proxy.error("give either a `sheet` or a `proxy`")),
        (Some(value), None, _) => sheet(name.str()?, value, moved, character)?,
        (None, Some(proxy), _) => (character.meshes[find_mesh(proxy, character)?].clone(), 0),
        (None, None, Some(mesh)) => (character.meshes[mesh].clone(), 0),
        (None, None, None) => return Err(table.error("a cloth needs a `mesh`, a `sheet` or a `proxy`")),
    };
    let is_own: bool = moved.is_none() || table.get("sheet").or(table.get("proxy")).is_none();
    if let Some(stray) = table.get("reach").filter(|_| is_own) {
        return Err(stray.error("only a `mesh` that follows a `sheet` or a `proxy` has a reach"));
    }
    if moved.is_none() && top_row > 0 {
        if character.meshes.iter().any(|mesh| mesh.name == surface.name) {
            return Err(name
                .error("its sheet would be a second mesh of this name")
                .with_help("give it a `mesh`"));
        }
        moved = Some(character.meshes.len());
        character.meshes.push(surface.clone());
    }

    let pin: Option<&Value> = if top_row > 0 { table.get("pin") } else { Some(table.require("pin")?) };
    let regions =
        pin.map_or(&[][..], Value::list).iter().map(|region| Region::read(region, &character.skeleton));
    let regions: Vec<Region> = regions.collect::<Result<_>>()?;
    let is_pinned = |vertex: usize, place: DVec3| {
        regions.iter().any(|region| region.holds(&surface, vertex, place))
            || (pin.is_none() && vertex < top_row)
    };
    let mut cloth = Simulation::cloth(name.str()?, &character.skeleton, &surface, &weave(table)?, is_pinned)
        .map_err(|error| pin.unwrap_or(name).blame(error))?;
    if let Some(pin) = pin.filter(|_| !regions.is_empty() && !cloth.points.iter().any(|point| point.pinned)) {
        return Err(pin
            .error("it pins no point of the cloth")
            .with_help("places are in the rest pose's model space"));
    }
    cloth.mesh = moved.map(|mesh| character.meshes[mesh].name.clone());
    cloth.reach = if is_own { 0.0 } else { table.read("reach", Value::positive)?.unwrap_or(cloth.reach) };
    if let Some(stretch) = table.get("max_stretch") {
        cloth.max_stretch = if stretch.bool() == Ok(false) { None } else { Some(stretch.not_negative()?) };
    }
    cloth.self_collision = table.read("self_collision", Value::bool)?.unwrap_or(true);
    let (radius, max_distance) =
        (table.read("radius", Value::not_negative)?, table.read("max_distance", Value::not_negative)?);
    for point in &mut cloth.points {
        (point.radius, point.max_distance) = (radius.unwrap_or(point.radius), max_distance);
    }
    Ok(cloth)
}

fn find_mesh(name: &Value, character: &Character) -> Result<usize> {
    let mesh: usize = name.index_in("mesh", character.meshes.iter().map(|mesh| &*mesh.name))?;
    character.meshes[mesh].check(&character.skeleton).map(|()| mesh).map_err(|error| name.blame(error))
}

/// Also gives the points in a row.
fn sheet(name: &str, value: &Value, moved: Option<usize>, character: &Character) -> Result<(Mesh, usize)> {
    let (table, skeleton) = (value.table(&SHEET_KEYS.names())?, &character.skeleton);
    let (corners, size) = (table.require("corners")?, table.require("size")?);
    let places: Vec<DVec3> = match corners.kind() {
        Kind::String(_) => {
            corners.choice(&[("cape", ())]).and_then(|()| cape::corners(corners, character))?.into()
        }
        _ => corners.list().iter().map(Value::vec3).collect::<Result<_>>()?,
    };
    let counts: Vec<usize> = size.list().iter().map(Value::count).collect::<Result<_>>()?;
    let fits =
        |&[across, down]: &[usize; 2]| across.min(down) >= 2 && across.saturating_mul(down) <= MAX_POINTS;
    let sheet = Sheet {
        corners: places
            .try_into()
            .map_err(|_| corners.expected("4 corners: the top two, then the bottom two"))?,
        size: (counts.try_into().ok().filter(fits)).ok_or_else(|| {
            size.error("expected the points across and down: at least 2 each, and 65535 in all")
        })?,
    };
    let mesh: Mesh = match (table.get("joint"), table.read("skin", |skin| find_mesh(skin, character))?) {
        (Some(joint), Some(_)) => return Err(joint.error("give either a `joint` or a `skin`")),
        (Some(joint), None) => sheet.mesh(name, skeleton, Some(joint.joint(skeleton)?)),
        (None, skin) => match skin.or(moved) {
            Some(body) => sheet.skinned_mesh(name, skeleton, &character.meshes[body]),
            None => sheet.mesh(name, skeleton, None),
        },
    };
    Ok((mesh, sheet.size[0]))
}

/// `stiffness` is one number for the structural links, or a table of all three kinds.
fn weave(table: &Table) -> Result<Weave> {
    let mut weave = Weave::default();
    let (damping, kinds) = (table.read("damping", Value::damping)?, ["structural", "shear", "bend"]);
    let springs: [&mut Spring; 3] = [&mut weave.structural, &mut weave.shear, &mut weave.bend];
    for (spring, kind) in springs.into_iter().zip(kinds) {
        let given: Option<&Value> = match table.get("stiffness") {
            Some(each) if matches!(each.kind(), Kind::Table(_)) => each.table(&WEAVE_KEYS.names())?.get(kind),
            one => one.filter(|_| kind == kinds[0]),
        };
        spring.stiffness = given.map_or(Ok(spring.stiffness), Value::stiffness)?;
        spring.damping = damping.unwrap_or(spring.damping);
    }
    Ok(weave)
}
