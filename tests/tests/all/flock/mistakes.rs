//! Settings that can't work.

use sinew_formats::records::FlockRecord;
use sinew_runtime::Error;
use sinew_tools::bake::bake;

use super::*;

#[test]
fn an_impossible_setting_is_an_error_with_its_line() {
    let cases = [
        ("speed = 0", "line 8: expected a number above 0"),
        ("speed = 2\nmax_speed = 1", "line 9: max_speed is below speed"),
        ("spacing = 2\nradius = 1", "line 9: radius is below spacing"),
        ("rate = 0", "line 8: rate must be from 0.0001 to"),
        ("cohesion = -1", "line 8: cohesion must be from"),
        ("alignment = nan", "line 8: expected a number"),
        ("seperation = 1", "did you mean \"separation\""),
        ("parameters.speed = 'sped'", "line 8: the graph has no parameter named \"sped\""),
        ("parameters.direction = 'greet'", "line 8: the parameter \"greet\" isn't a float"),
        ("parameters.direction = 'speed'", "line 8: one parameter can't take both"),
    ];
    let cases = cases.map(|(keys, words)| (format!("{PLAIN}{keys}"), words)).into_iter().chain([
        (PLAIN.replace("direction", "other") + "turn_rate = 0", "line 8: with no turn_rate"),
        (PLAIN.replace("speed", "pace"), "line 7: the graph has no parameter named \"speed\""),
        ("sources = 'builtin:humanoid'\n[flock]".into(), "line 2: a flock needs a graph"),
    ]);
    for (text, words) in cases {
        let error: String = rig::parse(&text, &Default::default()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let in_place = rig::parse(&PLAIN.replace(", velocity = [0, 0, 1.25]", ""), &Default::default()).unwrap();
    assert!(in_place.warnings[0].to_string().contains("no clip travels"));

    let mut edited: Character = character(PLAIN);
    edited.flock.as_mut().unwrap().radius = f64::NAN;
    assert!(bake(&edited, &Default::default()).unwrap_err().to_string().starts_with("flock: radius must be"));
}

#[test]
fn a_world_refuses_what_cannot_flock() {
    let plain: PackBuffer = baked(&character(PLAIN.trim_end_matches("[flock]\n")));
    let (pack, plain) = (Pack::open(&PEDESTRIAN).unwrap(), Pack::open(&plain).unwrap());
    let mut still = flocking(&pack, 1);
    still.root_motion = RootMotionMode::Report;
    for (crowd, words) in [(flocking(&plain, 1), "no [flock]"), (still, "apply its root motion")] {
        assert!(World::memory_size(&WorldDef::new(&[crowd])).unwrap_err().to_string().contains(words));
    }
    with_world(&WorldDef::new(&[flocking(&pack, 1), CrowdDef::new(&pack, 1)]), |world, _| {
        let (member, outsider) = (world.spawn(0).unwrap(), world.spawn(1).unwrap());
        let mut backwards = Agent::default();
        backwards.pace = -1.0;
        for agent in
            [Agent::new(Goal::Point([0.0, f32::NAN])), Agent::new(Goal::Direction([0.0, -0.0])), backwards]
        {
            assert!(world.set_agent(member, agent).is_err());
        }
        assert_eq!(world.agent(member), Ok(Agent::default()));
        assert!(matches!(world.set_agent(outsider, Agent::default()), Err(Error::Invalid(_))));
    });
}

#[test]
fn a_damaged_record_is_refused_or_runs() {
    let section = Pack::open(&PEDESTRIAN).unwrap().sections().iter().find(|it| &it.tag.0 == b"FLOK").unwrap();
    let values =
        [0.0, -1.0, f32::NAN, f32::INFINITY, FlockRecord::LEAST, FlockRecord::MOST, f32::from_bits(2)];
    let mut refused: usize = 0;
    for (field, value) in
        (0..size_of::<FlockRecord>() / 4).flat_map(|field| values.map(|value| (field, value)))
    {
        let mut bytes = PackBuffer::zeroed(PEDESTRIAN.len());
        bytes.copy_from_slice(&PEDESTRIAN);
        bytes[section.offset as usize + 4 * field..][..4].copy_from_slice(&value.to_le_bytes());
        if Pack::open(&bytes).is_err() {
            refused += 1;
            continue;
        }
        with_flock(&bytes, 9, |world, _| {
            let ids: Vec<CharacterId> = (0..9).map(|_| world.spawn(0).unwrap()).collect();
            walk(world, 0.3);
            assert!(ids.iter().all(|&id| position(world, id).is_finite()), "{field} at {value}");
        });
    }
    assert!(refused >= 3 * 14, "{refused}");
}
