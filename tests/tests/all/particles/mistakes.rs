//! Settings that can't work.

use sinew_runtime::Error;

use super::*;

#[test]
fn an_impossible_setting_is_an_error_with_its_line() {
    let cases = [
        ("lifetime = 0", "a lifetime must be above 0"),
        ("lifetime = [2, 1]", "the shorter first"),
        ("speed = -1", "a speed must be 0 or more"),
        ("speed = [1, 2, 3]", "expected a list of 2 numbers"),
        ("spread = 181", "from 0 to 180 degrees"),
        ("rate = 0", "the rate must be"),
        ("drag = 100", "a drag above the rate"),
        ("bounce = 1.5", "the bounce must be"),
        ("count = -1", "expected a number from 0 to 65,536"),
        ("direction = [0, 0, 0]", "it has no length"),
        ("event = 'lefft'", "did you mean \"left\""),
        ("joint = 'Foot'", "there is no joint named \"Foot\""),
        ("emitters = []", "it needs an emitter"),
        ("emitters = [{ drag = 1 }]", "unknown key \"drag\""),
        ("attractors = [{ strength = 1 }]", "the key \"radius\" is missing"),
        ("colliders = 'ground'", "there is no collider named"),
        ("repulsion = { strength = -1, radius = 1 }", "a strength from 0 to 1e9"),
        ("mutual_gravity = { strength = 1, radius = 0 }", "a radius from 0.0001 to 1e6"),
        ("attraction = { strength = 1 }", "the key \"radius\" is missing"),
        ("integrator = 'rk5'", "did you mean \"rk4\""),
    ];
    for (keys, words) in cases {
        let error = rig::parse(&format!("{CLIPS}[particles.dust]\n{keys}"), &Default::default())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("line 7: ") && error.contains(words), "{error}");
    }
    let mut edited: Character = character(DUST);
    edited.particles[0].emitters[0].joint = Some(999);
    let error: String = sinew_tools::bake::bake(&edited, &Default::default()).unwrap_err().to_string();
    assert!(error.starts_with("particle system \"dust\": an emitter's joint"), "{error}");
}

#[test]
fn a_refused_call_says_why() {
    with_one(&DUSTY, |world, _, id| {
        assert!(matches!(
            world.emit_particles(id, 1, 0, 1),
            Err(Error::OutOfRange { what: "particle system", .. })
        ));
        assert!(matches!(world.emit_particles(id, 0, 2, 1), Err(Error::OutOfRange { what: "emitter", .. })));
        assert!(matches!(world.particles(1, 0, &mut []), Err(Error::OutOfRange { what: "crowd", .. })));
        assert!(matches!(world.set_particle_colliders(&[GROUND; 33]), Err(Error::Full { capacity: 32, .. })));
        let flat = ParticleCollider::Plane { point: [0.0; 3], normal: [0.0; 3] };
        for collider in [flat, ParticleCollider::Capsule { ends: [[0.0; 3]; 2], radius: -1.0 }] {
            assert!(world.set_particle_colliders(&[collider]).is_err());
        }
        assert!(
            world
                .set_attractors(&[Attractor { position: [0.0; 3], strength: f32::NAN, radius: 1.0 }])
                .is_err()
        );
    });
    let pack = Pack::open(&DUSTY).unwrap();
    with_world(&WorldDef::new(&[emitting(&pack, 1, 0)]), |world, _| {
        assert!(world.particles(0, 0, &mut []).unwrap_err().to_string().contains("max_particles"));
        assert!(world.set_particle_colliders(&[GROUND]).is_err());
    });
}

#[test]
fn a_damaged_record_is_refused_or_runs() {
    let forces =
        "repulsion = { strength = 1, radius = 0.1 }\nmutual_gravity = { strength = 1, radius = 0.1 }";
    let whole: PackBuffer = baked(&character(&format!("{DUST}{forces}")));
    let sections = Pack::open(&whole).unwrap().sections().iter().filter(|it| it.tag.0.starts_with(b"PT"));
    let words = sections.flat_map(|it| (it.offset as usize..(it.offset + it.size) as usize).step_by(4));
    let values: [u32; 7] = [0, 1, 3, u32::MAX, (-1_f32).to_bits(), 1000_f32.to_bits(), f32::MAX.to_bits()];
    let mut outcomes = [0; 2];
    for (at, value) in words.flat_map(|at| values.map(|value| (at, value))) {
        let mut bytes = PackBuffer::zeroed(whole.len());
        bytes.copy_from_slice(&whole);
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        outcomes[usize::from(Pack::open(&bytes).is_ok())] += 1;
        if Pack::open(&bytes).is_ok() {
            with_one(&bytes, |world, output, id| {
                world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.1)]).unwrap();
                frames(world, output, 6);
                assert!(
                    living(world, 0).iter().all(|it| Vec3::from(it.position).is_finite()),
                    "{at}: {value}"
                );
            });
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
