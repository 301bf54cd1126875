// Rollback, and swapping a pack.
#include "check.h"

static void run_hero(Scene *scene, const SinewPack *pack, uint32_t capacity) {
    prepare(scene, pack, capacity);
    scene->crowd.graph = true;
    scene->crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    start(scene), step(scene, 0.1);
    OK(sinew_world_set_floats, scene->world, scene->ids, 2, 0, ((float[]){3, 1.5f}));
    step(scene, 0.1);
}

static void a_replay_gives_the_same_bits(Scene *scene) {
    SinewWorldInfo info;
    size_t size;
    OK(sinew_world_info, scene->world, &info, sizeof info);
    char *snapshot = aligned(info.snapshot_size), *first = aligned(scene->size);
    OK(sinew_world_snapshot, scene->world, NULL, snapshot, info.snapshot_size, &size);
    FAILS(SHORT_BUFFER, "snapshot", sinew_world_snapshot, scene->world, NULL, first, 8, &size);
    step(scene, 0.05);
    memcpy(first, scene->output, scene->size);
    OK(sinew_world_despawn, scene->world, scene->ids, 1);
    step(scene, 1);

    CHECK(sinew_world_restore(scene->world, NULL, snapshot, size - 1, NULL) != SINEW_OK);
    OK(sinew_world_restore, scene->world, NULL, snapshot, size);
    memset(scene->output, 0, scene->size);
    step(scene, 0.05);
    CHECK(memcmp(first, scene->output, scene->size) == 0);
    free(snapshot), free(first);
}

static void one_character_can_become_another(Scene *scene) {
    SinewCrowdInfo info;
    size_t size;
    OK(sinew_crowd_info, scene->world, 0, &info, sizeof info);
    FAILS(OUT_OF_RANGE, "crowd", sinew_crowd_info, scene->world, 1, &info, sizeof info);
    char *snapshot = aligned(info.character_snapshot_size);
    OK(sinew_world_snapshot, scene->world, &scene->ids[0], snapshot, info.character_snapshot_size, &size);
    OK(sinew_world_restore, scene->world, &scene->ids[1], snapshot, size);
    step(scene, 0.05);
    CHECK(info.state_size > 0 && memcmp(scene->output, scene->output + JOINTS, scene->size / 2) == 0);
    free(snapshot);
}

int main(void) {
    SinewPack *pack = map("hero.sinew"), *reloaded = map("hero.sinew");
    Scene scene, larger;
    run_hero(&scene, pack, 2);
    a_replay_gives_the_same_bits(&scene);
    one_character_can_become_another(&scene);

    run_hero(&larger, reloaded, 4);
    step(&scene, 1);
    FAILS(BUSY, "world", sinew_world_take_over, scene.world, scene.world);
    OK(sinew_world_take_over, larger.world, scene.world);
    step(&scene, 0.1), step(&larger, 0.1);
    CHECK(near(scene.output, larger.output, scene.size, 1e-4f));
    finish(&scene);
    OK(sinew_pack_close, pack);
    step(&larger, 0.1), finish(&larger);
    OK(sinew_pack_close, reloaded);
    return 0;
}
