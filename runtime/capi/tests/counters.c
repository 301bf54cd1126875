// Time per stage, samples per clip and memory by kind.
#include "check.h"

// A second passes at every reading, so a stage's time is the number of times that it ran.
static double tick(void *user) { return ++*(double *)user; }

static void stages_are_timed_only_while_there_is_a_clock(Scene *scene) {
    double now = 0;
    SinewStageTimes times;
    OK(sinew_world_set_stage_timer, scene->world, tick, &now);
    OK(sinew_world_set_profiler, scene->world, NULL);
    step(scene, 0.1);
    step(scene, 0.1);
    OK(sinew_world_take_stage_times, scene->world, 0, &times, sizeof times);
    CHECK(times.advance == 2 && times.local_pose == 6 && times.model_pose == 6 && times.ik == 0);

    OK(sinew_world_set_stage_timer, scene->world, NULL, NULL);
    double stopped = now;
    step(scene, 0.1);
    OK(sinew_world_take_stage_times, scene->world, 0, &times, sizeof times);
    CHECK(now == stopped && times.local_pose == 0);
    FAILS(OUT_OF_RANGE, "no worker 1", sinew_world_take_stage_times, scene->world, 1, &times, sizeof times);
}

static void samples_are_counted_by_clip(Scene *scene) {
    uint64_t counts[64] = {0};
    SinewLayer idle = layer_of(IDLE, 1, 0);
    OK(sinew_world_set_layers, scene->world, scene->ids, 1, &idle, 1);
    step(scene, 0.1);
    OK(sinew_world_count_samples, scene->world, 0, counts, 64);
    CHECK(counts[IDLE] == 1 && counts[WALK] == 23 && counts[WAVE] == 0);
    CHECK(sinew_world_count_samples(scene->world, 0, counts, 1, &error) != SINEW_OK && counts[IDLE] == 1);
}

static void memory_is_told_by_kind(Scene *scene, const SinewPack *pack) {
    size_t size;
    SinewWorldMemory world;
    OK(sinew_world_memory_size, &scene->def, &size);
    OK(sinew_world_memory, scene->world, &world, sizeof world);
    size_t total = world.state + world.pools + world.scratch + world.plans + world.schedule;
    CHECK(total < size && size < total + 8192 && world.scratch > 0 && world.output == scene->size);

    SinewPackMemory kinds;
    OK(sinew_pack_memory, pack, &kinds, sizeof kinds);
    CHECK(kinds.skeleton > JOINTS * sizeof(SinewMatrix3x4) && kinds.clips > 0 && kinds.graph == 0);
}

static void keys_are_cached_unless_there_is_no_room(const SinewPack *pack) {
    for (int has_room = 0; has_room < 2; has_room++) {
        Scene scene;
        SinewWorldInfo info;
        prepare(&scene, pack, 24);
        CHECK(scene.def.key_cache_size == SINEW_AUTOMATIC);
        if (!has_room) scene.def.key_cache_size = 0;
        start(&scene);
        walk(&scene);
        step(&scene, 0.1);
        step(&scene, 0.1);
        OK(sinew_world_info, scene.world, &info, sizeof info);
        CHECK((info.cached_key_bytes > 0) == has_room);
        finish(&scene);
    }
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    Scene scene;
    prepare(&scene, pack, 24);
    start(&scene);
    walk(&scene);
    stages_are_timed_only_while_there_is_a_clock(&scene);
    samples_are_counted_by_clip(&scene);
    memory_is_told_by_kind(&scene, pack);
    finish(&scene);
    keys_are_cached_unless_there_is_no_room(pack);
    OK(sinew_pack_close, pack);
    return 0;
}
