//! What `sinew simulate` prints: a table of where the bodies end, or every frame as JSON.

use glam::Vec3;
use serde_json::{Map, Value, json};
use sinew_runtime::{CharacterId, Pack, World};
use xxhash_rust::xxh3::Xxh3;

use super::measure::{Measured, bodies_of};
use crate::cli::output::{self, Table, json_f32};
use crate::scene::Moment;
use crate::{Result, Warning};

pub(super) struct Report<'a> {
    pack: &'a Pack<'a>,
    /// The frames so far, as text, if JSON is wanted.
    json: Option<Vec<String>>,
    table: Table,
    /// Of every frame's matrices, simulated points and fluids.
    checksum: Xxh3,
}

impl<'a> Report<'a> {
    pub fn new(pack: &'a Pack<'a>, json: bool) -> Self {
        let table = Table::new(&["body", ">x", ">y", ">z", ">speed", "state"]);
        Self { pack, json: json.then(Vec::new), table, checksum: Xxh3::new() }
    }

    pub fn add(&mut self, moment: &Moment, is_last: bool) -> Result<()> {
        self.checksum.update(moment.output);
        for (&id, simulation) in
            moment.characters.iter().flat_map(|id| (0..self.pack.simulations().len()).map(move |it| (id, it)))
        {
            self.checksum.update(bytemuck::cast_slice(moment.world.simulated_points(id, simulation)?));
        }
        for (&id, fluid) in
            moment.characters.iter().flat_map(|id| (0..self.pack.fluid_names().len()).map(move |it| (id, it)))
        {
            self.add_fluid(moment.world, id, fluid, is_last)?;
        }
        if self.json.is_none() && !is_last {
            return Ok(());
        }
        let mut bodies = Map::new();
        for number in 0..moment.characters.len() {
            for (name, body) in bodies_of(self.pack, moment, number)? {
                let name: String =
                    if moment.characters.len() > 1 { format!("{number}/{name}") } else { name.into() };
                if is_last {
                    let ([x, y, z], speed) = (
                        body.pose.position.map(|it| format!("{it:.3}")),
                        Vec3::from(body.pose.velocity).length(),
                    );
                    let state: &str = if body.pose.is_asleep { "asleep" } else { "awake" };
                    self.table.row(&[&name, &x, &y, &z, &format!("{speed:.3}"), &state]);
                }
                bodies.insert(name, describe(&body));
            }
        }
        self.json
            .iter_mut()
            .for_each(|frames| frames.push(json!({ "time": moment.time, "bodies": bodies }).to_string()));
        Ok(())
    }

    fn add_fluid(&mut self, world: &World, id: CharacterId, fluid: usize, is_last: bool) -> Result<()> {
        let Some(status) = world.fluid(id, fluid)? else { return Ok(()) };
        let mut amounts: Vec<f32> = vec![0.0; status.cells.iter().product::<u32>() as usize];
        world.fluid_volume(id, fluid, &mut amounts)?;
        self.checksum.update(bytemuck::cast_slice(&amounts));
        if is_last && status.dropped > 0 {
            let name: &str = self.pack.fluid_names().nth(fluid).unwrap_or_default();
            let cause = format!("the fluid {name:?} had no room for {} particles", status.dropped);
            output::warn(&[
                Warning::new(cause).with_help("raise its `max_particles`, or give it a `lifetime`")
            ]);
        }
        Ok(())
    }

    pub fn finish(self, ns_per_frame: f64) -> String {
        let checksum: u64 = self.checksum.digest();
        match self.json {
            Some(frames) => format!(
                "{{\"checksum\":\"{checksum:016x}\",\"ns_per_frame\":{ns_per_frame:.0},\"frames\":[{}]}}",
                frames.join(",\n")
            ),
            None => {
                format!("{}\n\n{:.1} µs a frame, checksum {checksum:016x}", self.table, ns_per_frame / 1e3)
            }
        }
    }
}

fn describe(Measured { pose, bounds, volume, extras }: &Measured) -> Value {
    let [min, max] = bounds.map(|corner| corner.to_array().map(json_f32));
    let mut described: Value = json!({
        "min": min, "max": max, "volume": json_f32(*volume),
        "position": pose.position.map(json_f32), "rotation": pose.rotation.map(json_f32),
        "velocity": pose.velocity.map(json_f32), "spin": pose.spin.map(json_f32), "asleep": pose.is_asleep,
    });
    extras.iter().for_each(|&(name, value)| described[name] = json_f32(value));
    described
}
