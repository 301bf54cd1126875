// Time scales, priorities, checksums and the engine's space.
#include "check.h"

static uint64_t checksum(Scene *scene, const SinewCharacterId *id) {
    uint64_t sum;
    OK(sinew_world_checksum, scene->world, id, &sum);
    return sum;
}

static void a_frozen_character_keeps_its_checksum(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.graph = true;
    scene.crowd.max_transitions = 1;
    start(&scene), step(&scene, 0.1);
    CHECK(checksum(&scene, &scene.ids[0]) == checksum(&scene, &scene.ids[1]));

    uint8_t priorities[2];
    bool running[2];
    OK(sinew_world_set_priorities, scene.world, scene.ids, 2, ((uint8_t[]){0, 7}));
    OK(sinew_world_priorities, scene.world, scene.ids, 2, priorities);
    OK(sinew_world_set_floats, scene.world, scene.ids, 2, find(pack, SINEW_NAME_PARAMETER, "speed"), ((float[]){3, 3}));
    step(&scene, 0.1);
    OK(sinew_world_is_inertializing, scene.world, scene.ids, 2, running);
    CHECK(priorities[1] == 7 && !running[0] && running[1]);
    CHECK(checksum(&scene, &scene.ids[0]) == checksum(&scene, &scene.ids[1]));

    float scales[2];
    SinewCurrentState states[2];
    uint64_t before = checksum(&scene, NULL);
    OK(sinew_world_set_time_scales, scene.world, scene.ids, 1, &(float){0});
    OK(sinew_world_time_scales, scene.world, scene.ids, 2, scales);
    step(&scene, 0.5);
    OK(sinew_world_states, scene.world, scene.ids, 2, find(pack, SINEW_NAME_NODE, "movement"), states, sizeof *states);
    CHECK(scales[0] == 0 && scales[1] == 1 && fabsf(states[1].time - states[0].time - 0.5f) < 1e-6f);
    CHECK(checksum(&scene, NULL) != before);
    FAILS(INVALID, "time scale", sinew_world_set_time_scales, scene.world, scene.ids, 1, &(float){-1});
    finish(&scene);
}

static void unreal_walks_along_x_in_centimetres(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 1);
    scene.crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    OK(sinew_space_init, &scene.def.space, SINEW_SPACE_UNREAL);
    start(&scene), walk(&scene), step(&scene, 0.5);

    SinewClipInfo clip;
    SinewRootMotion motion;
    SinewMatrix3x4 from_pack, moved, expected = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    OK(sinew_clip_info, pack, WALK, &clip, sizeof clip);
    OK(sinew_space_from_pack, &scene.def.space, &from_pack);
    OK(sinew_world_root_motion, scene.world, scene.ids, 1, &motion);
    OK(sinew_world_transforms, scene.world, scene.ids, 1, &moved);
    OK(sinew_apply_root_motion_in, &scene.def.space, &motion, 1, &expected);
    CHECK(from_pack.rows[0][2] == 100 && from_pack.rows[1][0] == -100 && from_pack.rows[2][1] == 100);
    CHECK(fabsf(moved.rows[0][3] - 50 * clip.travel_velocity[2]) < 1e-3f && near(&moved, &expected, sizeof moved, 1e-4f));

    // Events are looked for by default.
    SinewFiredEvent event;
    size_t count;
    OK(sinew_world_events, scene.world, NULL, &event, sizeof event, 1, &count);
    CHECK(count == 1);
    finish(&scene);

    scene.crowd.max_events = 0;
    start(&scene);
    FAILS(INVALID, "max_events at 0", sinew_world_events, scene.world, NULL, &event, sizeof event, 1, &count);
    finish(&scene);
    scene.def.space.up = SINEW_DIRECTION_MINUS_X;
    FAILS(INVALID, "three different axes", sinew_world_create, &scene.def, &scene.world);
}

int main(void) {
    SinewPack *packs[] = {map("hero.sinew"), map("layers.sinew")};
    a_frozen_character_keeps_its_checksum(packs[0]);
    unreal_walks_along_x_in_centimetres(packs[1]);
    for (int i = 0; i < 2; i++) OK(sinew_pack_close, packs[i]);
    return 0;
}
