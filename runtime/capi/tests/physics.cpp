// The C++ header's calls for feet, cloth, ragdolls, soft bodies, fluids, snapshots and recordings.
#include <sinew.hpp>
#include <vector>

#include "check.h"

#define MUST(call) must(call, #call, __LINE__)

static void must(const sinew::Status &status, const char *what, int line) {
    if (!status) error = status;
    check(bool(status), what, __FILE__, line);
}

// A world with one character.
struct Stage {
    sinew::Pack pack;
    sinew::World world;
    sinew::Character hero;
    std::vector<std::byte> output;

    template <class Change>
    Stage(const char *path, Change change) : pack(map(path)) {
        sinew::CrowdDef crowd;
        sinew::WorldDef def;
        crowd.pack = pack;
        def.crowds = &crowd;
        def.crowd_count = 1;
        change(crowd, def);
        OK(sinew_world_create, &def, world.put());
        hero = *sinew::spawn(world);
        output.resize(sinew::info_of(world)->output_size);
    }

    void run(int frames) {
        for (int frame = 0; frame < frames; frame++) OK(sinew_world_update, world, 1.0 / 60, output.data(), output.size(), nullptr);
    }

    template <class Id>
    Id named(const char *name) const {
        sinew::Result<Id> found = sinew::find<Id>(pack, name);
        MUST(found);
        return *found;
    }
};

static void a_ragdoll_flinches_falls_on_a_box_and_gets_up() {
    Stage stage("fighter.sinew", [](SinewCrowdDef &crowd, SinewWorldDef &) {
        crowd.graph = true;
        crowd.max_ragdolls = crowd.max_tracked = 1;
    });
    sinew::Character hero = stage.hero;
    auto slot = stage.named<sinew::SlotId>("action");
    auto face_up = stage.named<sinew::ClipId>("rise_face_up"), face_down = stage.named<sinew::ClipId>("rise_face_down");
    auto pelvis = stage.named<sinew::BodyId>("Hips");
    CHECK(*sinew::name_of(stage.pack, pelvis) == "Hips" && sinew::info_of(stage.pack, pelvis)->is_ragdoll);
    CHECK(*sinew::count_of<sinew::ConstraintId>(stage.pack) + 1 == *sinew::count_of<sinew::BodyId>(stage.pack));
    const sinew::Obstacle obstacles[] = {sinew::plane_obstacle({0, -5, 0}, {0, 1, 0}), sinew::box_obstacle({0, -1.5f, 0}, {9, 1, 9})};
    OK(sinew_world_set_obstacles, stage.world, obstacles, 2);
    MUST(hero.set_tracked(true));
    CHECK(!hero.get_up(slot, face_up, face_down) && hero.slot(slot)->weight == 0);

    stage.run(2);
    MUST(hero.push(pelvis, {0, 0, -40}));
    stage.run(4);
    CHECK(hero.ragdoll()->mode == SINEW_RAGDOLL_POWERED && hero.body(pelvis)->position[2] < 0.01f);
    stage.run(90);
    CHECK(hero.ragdoll()->mode == SINEW_RAGDOLL_OFF);

    for (float way : {-1.0f, 1.0f}) {
        MUST(hero.teleport({{{1, 0, 0, 0}, {0, 1, 0, -0.5f}, {0, 0, 1, 0}}}));
        stage.run(2);
        MUST(hero.set_ragdoll(SINEW_RAGDOLL_LIMP));
        MUST(hero.push_at({0, 0.7f, 0}, {0, 0, 70 * way}));
        SinewImpact room[12];
        int landings = 0;
        for (int frame = 0; frame < 180; frame++) {
            stage.run(1);
            for (const SinewImpact &impact : *hero.impacts(room)) landings += impact.other_character.generation == 0 && impact.other == 1;
        }
        CHECK(landings > 0 && fabsf(hero.ragdoll()->position[1] + 0.35f) < 0.1f);
        uint32_t ticket = *hero.get_up(slot, face_up, face_down);
        CHECK(hero.slot(slot)->clip == (way < 0 ? face_up : face_down).index);
        stage.run(150);
        CHECK(*hero.outcome(slot, ticket) == SINEW_OUTCOME_FINISHED && hero.ragdoll()->weight == 0);
        CHECK(fabsf(hero.joint(stage.named<sinew::JointId>("Hips"))->rows[1][3] - 0.47f) < 0.05f);
    }
}

static void feet_stand_on_what_the_rays_meet_and_a_cape_blows() {
    sinew::DeformDef deform;
    deform.max_deformed = deform.bounds = true;
    Stage stage("fighter.sinew", [&](SinewCrowdDef &crowd, SinewWorldDef &) {
        crowd.graph = true;
        crowd.max_grounded = 1;
        crowd.deform = &deform;
    });
    sinew::Character hero = stage.hero;
    sinew::Dynamics gale;
    gale.wind[2] = -15;
    MUST(hero.set_dynamics(gale));
    MUST(hero.set_deformed(true));
    MUST(hero.set_foot_placement(1));
    for (int frame = 0; frame < 90; frame++) {
        OK(sinew_world_advance, stage.world, 1.0 / 60, nullptr);
        MUST(sinew::cast_ground_rays(stage.world, [](const SinewGroundQuery &ray) { return SinewGroundHit{{0, 1, 0}, ray.origin[1] - 0.1f}; }));
        OK(sinew_world_evaluate, stage.world, stage.output.data(), stage.output.size(), nullptr);
    }
    auto body = stage.named<sinew::MeshId>("Body");
    float lowest = 9, vertex[6];
    for (uint32_t index = 0; index < sinew::info_of(stage.pack, body)->vertex_count; index++) {
        memcpy(vertex, &stage.output[*hero.mesh_offset(body) + index * sizeof vertex], sizeof vertex);
        lowest = fminf(lowest, vertex[1]);
    }
    CHECK(fabsf(lowest - 0.1f) < 0.01f && hero.foot(stage.named<sinew::FootId>("LeftFoot"))->locked);

    auto cape = stage.named<sinew::SimulationId>("cape");
    std::vector<sinew::Float3> points(sinew::info_of(stage.pack, cape)->point_count);
    MUST(hero.simulated_points(cape, points));
    CHECK(points.back()[2] < -0.6f && hero.bounds()->min[2] <= points.back()[2]);
}

static void a_soft_body_is_pushed_and_dented() {
    Stage stage("soft.sinew", [](SinewCrowdDef &, SinewWorldDef &) {});
    auto clay = stage.named<sinew::SimulationId>("clay");
    stage.run(60);
    MUST(stage.hero.push_at({3, 0.4f, 0}, {0, -300, 0}, clay));
    stage.run(60);
    CHECK(stage.hero.soft_body(clay)->damage > 0.1f);
    MUST(stage.hero.push(clay, {0, 300, 0}));
    stage.run(2);
    CHECK(stage.hero.soft_body(clay)->velocity[1] > 1);
}

static void fluids_give_what_they_hold_or_say_that_there_is_no_room() {
    Stage stage("fluids.sinew", [](SinewCrowdDef &, SinewWorldDef &) {});
    sinew::Character hero = stage.hero;
    auto water = stage.named<sinew::FluidId>("water"), breath = stage.named<sinew::FluidId>("breath");
    MUST(hero.set_fluid_flow(breath, 0, 1));
    stage.run(20);
    std::vector<SinewFluidParticle> particles(400);
    CHECK(hero.fluid_particles(water, particles)->size() == hero.fluid(water)->particles);
    auto some = hero.fluid_particles(water, {particles.data(), 10});
    CHECK(some.status == SINEW_ERROR_SHORT_BUFFER && some->size() == 10 && strstr(some.message, "384"));
    CHECK(fabsf(hero.sample_fluid(water, {2.2f, 0.1f, 0.2f})->amount - 1) < 0.01f);

    std::vector<SinewSurfaceVertex> vertices(2000);
    std::vector<uint32_t> indices(12000);
    sinew::Surface surface = *hero.fluid_surface(water, {vertices, indices});
    CHECK(surface.vertices.size() > 100 && surface.vertices.size() == surface.indices.size() / 6 + 2);
    CHECK(hero.fluid_surface(water, {vertices, {indices.data(), 30}}).status == SINEW_ERROR_SHORT_BUFFER);
    CHECK(hero.fluid_surface(water, {{vertices.data(), 30}, indices}).status == SINEW_ERROR_SHORT_BUFFER);

    float amounts[600];
    CHECK(hero.fluid_volume(breath, amounts)->size() == 512 && hero.fluid(breath)->volume > 0);
    MUST(hero.stop_fluid(breath));
    CHECK(!hero.fluid(breath)->is_running);
    MUST(hero.start_fluid(breath));
    stage.run(1);
    CHECK(hero.fluid(breath)->is_running);
}

static void a_world_is_recorded_and_rolled_back() {
    Stage stage("hero.sinew", [](SinewCrowdDef &crowd, SinewWorldDef &def) {
        crowd.graph = true;
        def.max_recorded = 1;
        def.recording_size = 1 << 20;
    });
    MUST(stage.hero.set_recorded(true));
    stage.run(5);
    std::vector<std::byte> recording(*sinew::recording_size(stage.world)), room(sinew::info_of(stage.world)->snapshot_size);
    CHECK(sinew::write_recording(stage.world, recording)->size() == recording.size() && memcmp(recording.data(), "SINEWREC", 8) == 0);
    CHECK(sinew::write_recording(stage.world, {}).status == SINEW_ERROR_SHORT_BUFFER);

    sinew::Span<std::byte> snapshot = *sinew::write_snapshot(stage.world, room);
    uint64_t saved = *sinew::checksum_of(stage.world);
    stage.run(5);
    CHECK(*sinew::checksum_of(stage.world) != saved && sinew::stats_of(stage.world)->characters_posed == 1);
    MUST(sinew::restore_snapshot(stage.world, snapshot));
    CHECK(*sinew::checksum_of(stage.world) == saved);
}

int main() {
    a_ragdoll_flinches_falls_on_a_box_and_gets_up();
    feet_stand_on_what_the_rays_meet_and_a_cape_blows();
    a_soft_body_is_pushed_and_dented();
    fluids_give_what_they_hold_or_say_that_there_is_no_room();
    a_world_is_recorded_and_rolled_back();
}
