#include "arena.hpp"

enum : std::uint32_t { HERO_CROWD, ENEMY_CROWD };

Arena::Arena(const std::string &pack_path) : rig(pack_path), level(rig.height, rig.hip_height) {
    create_world();
    std::vector<sinew::Obstacle> obstacles = level.obstacles();
    must(sinew::call(sinew_world_set_obstacles, world.get(), obstacles.data(), obstacles.size()));
    output.resize(must(sinew::info_of(world)).output_size);

    fighters.hero.spawn(world, HERO_CROWD, {0, 0, -2.6f * level.terrace}, 0);
    sinew::Dynamics breeze;
    breeze.wind[0] = 0.4f, breeze.wind[2] = -0.7f;
    must(fighters.hero.character.set_dynamics(breeze));
    const Vec3 posts[] = {{0, 0, 0.35f}, {0.7f, 0, 0.75f}, {-0.7f, 0, 0.75f}};
    for (std::size_t index = 0; index < fighters.enemies.size(); index++) {
        Vec3 post = posts[index] * level.terrace;
        fighters.enemies[index].spawn(world, ENEMY_CROWD, post + UP * level.floor_under(post), PI);
    }
}

// Two crowds share one pack. Only the hero's simulates and deforms the cape.
void Arena::create_world() {
    std::vector<std::uint16_t> without_cape;
    for (std::uint16_t mesh = 0; mesh < must(sinew::count_of<sinew::MeshId>(rig.pack)); mesh++) {
        if (mesh != rig.cape.index) without_cape.push_back(mesh);
    }
    sinew::CrowdDef crowds[2];
    sinew::DeformDef deforms[2];
    for (std::uint32_t index : {HERO_CROWD, ENEMY_CROWD}) {
        sinew::CrowdDef &crowd = crowds[index];
        crowd.pack = rig.pack;
        crowd.capacity = index == HERO_CROWD ? 1 : std::uint32_t(fighters.enemies.size());
        crowd.graph = true;
        crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
        crowd.max_grounded = crowd.max_tracked = deforms[index].max_deformed = crowd.capacity;
        crowd.deform = &deforms[index];
    }
    crowds[HERO_CROWD].max_warp_targets = 1;
    crowds[HERO_CROWD].max_added_clips = 8;
    crowds[ENEMY_CROWD].max_ragdolls = crowds[ENEMY_CROWD].capacity;
    crowds[ENEMY_CROWD].dynamics = false;
    deforms[ENEMY_CROWD].meshes = without_cape.data();
    deforms[ENEMY_CROWD].mesh_count = without_cape.size();

    sinew::WorldDef def;
    def.crowds = crowds;
    def.crowd_count = 2;
    must(sinew::call(sinew_world_create, &def, world.put()));
}

void Arena::tick(const Input &input) {
    auto &[hero, enemies] = fighters;
    hero.obey(rig, input, enemies);
    hero.count_down_hit_stop();
    for (Enemy &enemy : enemies) {
        enemy.think(rig, hero.position());
        enemy.count_down_hit_stop();
    }

    must(sinew::call(sinew_world_advance, world.get(), TICK, nullptr));
    settle_roots();
    must(sinew::cast_ground_rays(world, [&](const SinewGroundQuery &ray) { return level.cast(ray); }));
    must(sinew::call(sinew_world_evaluate, world.get(), output.data(), output.size(), nullptr));

    SinewFiredEvent events[64];
    hero.strike(rig, must(sinew::events(world, events)), enemies);
}

// A fallen enemy's transform stays where it stood, until getting up moves it to the ragdoll.
void Arena::settle_roots() {
    auto &[hero, enemies] = fighters;
    for (const Enemy &enemy : enemies) {
        if (enemy.state == Enemy::State::down) continue;
        hero.keep_clear_of(rig, enemy.position());
        for (const Enemy &other : enemies) {
            if (&other != &enemy && other.state == Enemy::State::standing) other.keep_clear_of(rig, enemy.position());
        }
        enemy.follow_floor(rig, level);
    }
    hero.follow_floor(rig, level);
}

void Arena::add_clips(const std::string &path) {
    sinew::Pack clips = map_pack(path);
    Attack kick = rig.measure_attack(clips, "leap_kick", "boot");
    must(sinew::call(sinew_world_add_clips, world.get(), clips.get()));
    more_clips = std::move(clips);
    // The world knows an added clip by a handle, and not by its index in its own pack.
    kick.clip = must(sinew::find_clip(world, "leap_kick"));
    rig.cheer = must(sinew::find_clip(world, "raise_fists"));
    rig.kick = kick;
}
