// Parameters, states, events, root motion and curves.
#include "check.h"

static int warnings;

static void note(void *user, SinewLogLevel level, const char *message) {
    warnings += level == SINEW_LOG_WARNING && strstr(message, user) != NULL;
}

static void parameters_drive_states(const SinewPack *pack) {
    uint32_t speed = find(pack, SINEW_NAME_PARAMETER, "speed"), greet = find(pack, SINEW_NAME_PARAMETER, "greet");
    uint32_t movement = find(pack, SINEW_NAME_NODE, "movement"), greeting = find(pack, SINEW_NAME_NODE, "greeting");
    uint32_t moving;
    SinewString name;
    SinewParameterInfo info;
    OK(sinew_pack_find_state, pack, movement, "moving", &moving);
    OK(sinew_pack_state_name, pack, movement, moving, &name);
    OK(sinew_parameter_info, pack, speed, &info, sizeof info);
    CHECK(moving == 1 && name.length == 6 && info.kind == SINEW_PARAMETER_FLOAT && info.range[1] == 4);
    FAILS(OUT_OF_RANGE, "no node 99", sinew_pack_find_state, pack, 99, "moving", &moving);

    Scene scene;
    prepare(&scene, pack, 3);
    scene.crowd.graph = true;
    scene.crowd.max_transitions = 1;
    scene.def.host = (SinewHost){.log = note, .user = "max_transitions"};
    start(&scene), step(&scene, 0.1), step(&scene, 0.1);
    struct Control {
        bool greet;
        float speed;
    } controls[] = {{false, 3}, {true, 0}, {false, 3}};
    SinewControlField fields[] = {{speed, offsetof(struct Control, speed)}, {greet, offsetof(struct Control, greet)}};
    OK(sinew_world_set_controls, scene.world, scene.ids, 3, fields, 2, controls, sizeof *controls);
    OK(sinew_world_trigger, scene.world, &scene.ids[2], 1, greet);
    warnings = 0;
    step(&scene, 0.1);

    SinewCurrentState states[3];
    SinewFrameStats stats;
    bool running[3];
    OK(sinew_world_states, scene.world, scene.ids, 3, movement, states, sizeof *states);
    CHECK(states[0].state == moving && states[1].state == 0 && states[2].state == moving);
    OK(sinew_world_states, scene.world, scene.ids, 3, greeting, states, sizeof *states);
    CHECK(states[0].previous == SINEW_NONE && states[1].state == 1 && states[2].state == 1 && states[2].previous == 0);
    OK(sinew_world_stats, scene.world, &stats, sizeof stats);
    OK(sinew_world_is_inertializing, scene.world, scene.ids, 3, running);
    CHECK(stats.transitions_cut == 1 && warnings == 1 && running[0] && !running[1] && !running[2]);

    SinewPlayingClip playing[8];
    size_t count;
    OK(sinew_world_playing, scene.world, scene.ids[1], playing, sizeof *playing, 8, &count);
    CHECK(count >= 2 && playing[0].clip == find(pack, SINEW_NAME_CLIP, "idle") && playing[0].mask == SINEW_NONE);
    CHECK(playing[count - 1].clip == find(pack, SINEW_NAME_CLIP, "wave"));
    FAILS(SHORT_BUFFER, "room for 1", sinew_world_playing, scene.world, scene.ids[1], playing, sizeof *playing, 1, &count);

    OK(sinew_world_set_state, scene.world, scene.ids, 1, greeting, 1);
    OK(sinew_world_states, scene.world, scene.ids, 1, greeting, states, sizeof *states);
    CHECK(states[0].state == 1);
    FAILS(INVALID, "NaN", sinew_world_set_floats, scene.world, scene.ids, 2, speed, ((float[]){1, NAN}));
    FAILS(INVALID, "trigger", sinew_world_set_floats, scene.world, scene.ids, 1, greet, &(float){1});
    FAILS(SHORT_BUFFER, "controls", sinew_world_set_controls, scene.world, scene.ids, 3, fields, 2, controls, 4);
    finish(&scene);
}

static void ints_and_bools_read_back(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.graph = true;
    start(&scene);
    float values[2];
    OK(sinew_world_set_bools, scene.world, scene.ids, 2, 0, ((bool[]){true, false}));
    OK(sinew_world_set_ints, scene.world, scene.ids, 2, 1, ((int32_t[]){-3, 1}));
    OK(sinew_world_parameters, scene.world, scene.ids, 2, 0, values);
    CHECK(values[0] == 1 && values[1] == 0);
    OK(sinew_world_parameters, scene.world, scene.ids, 2, 1, values);
    CHECK(values[0] == -3 && values[1] == 1);

    // Both idle, and differ only in their phases.
    OK(sinew_world_set_bools, scene.world, scene.ids, 1, 0, &(bool){false});
    OK(sinew_world_set_ints, scene.world, &scene.ids[1], 1, 1, &(int32_t){0});
    for (int apart = 1; apart >= 0; apart--) {
        OK(sinew_world_set_phases, scene.world, scene.ids, 2, 0, ((double[]){0.25, 0.25 + 0.3 * apart}));
        step(&scene, 0.1);
        CHECK(near(scene.output, scene.output + JOINTS, scene.size / 2, 0) == !apart);
    }
    finish(&scene);
}

static void events_and_root_motion_need_no_pose(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 3);
    scene.crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    scene.crowd.max_events = 1;
    scene.def.host = (SinewHost){.log = note, .user = "max_events"};
    start(&scene), walk(&scene);
    OK(sinew_world_advance, scene.world, 0.5, NULL);

    SinewFiredEvent events[3], *one = aligned(sizeof *one);
    size_t count;
    OK(sinew_world_events, scene.world, NULL, events, sizeof *events, 3, &count);
    CHECK(count == 3 && events[2].character.place == 2 && events[2].clip == WALK && events[2].time == 0.25f);
    CHECK(events[2].name == find(pack, SINEW_NAME_EVENT, "dust") && events[2].weight == 1);
    FAILS(SHORT_BUFFER, "needs 3", sinew_world_events, scene.world, NULL, one, sizeof *one, 1, &count);
    CHECK(count == 3 && one->character.place == 0);
    OK(sinew_world_events, scene.world, &scene.ids[1], one, sizeof *one, 1, &count);
    CHECK(count == 1 && one->character.place == 1);

    // As a header would ask whose events end sooner, and one whose events have grown.
    SinewCharacterId *older = aligned(3 * sizeof *older);
    OK(sinew_world_events, scene.world, NULL, (SinewFiredEvent *)older, sizeof *older, 3, &count);
    CHECK(count == 3 && memcmp(older, scene.ids, 3 * sizeof *older) == 0);
    free(older);
    struct {
        SinewFiredEvent known;
        uint32_t later;
    } newer[3] = {{.later = 1}, {.later = 1}, {.later = 1}};
    OK(sinew_world_events, scene.world, NULL, &newer[0].known, sizeof *newer, 3, &count);
    CHECK(newer[2].known.character.place == 2 && newer[2].known.time == 0.25f && newer[2].later == 0);
    FAILS(INVALID, "sizeof", sinew_world_events, scene.world, NULL, events, 3, sizeof *events, &count);

    SinewClipInfo clip;
    SinewRootMotion motion;
    SinewMatrix3x4 moved, expected = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    OK(sinew_clip_info, pack, WALK, &clip, sizeof clip);
    OK(sinew_world_root_motion, scene.world, scene.ids, 1, &motion);
    OK(sinew_world_transforms, scene.world, scene.ids, 1, &moved);
    OK(sinew_apply_root_motion, &motion, 1, &expected);
    CHECK(fabsf(moved.rows[2][3] - clip.travel_velocity[2] / 2) < 1e-5f && near(&moved, &expected, sizeof moved, 0));

    SinewFrameStats stats;
    warnings = 0;
    OK(sinew_world_advance, scene.world, 3 * clip.duration, NULL);
    OK(sinew_world_stats, scene.world, &stats, sizeof stats);
    CHECK(stats.events_dropped == 6 && warnings == 1);
    FAILS(INVALID, "graph", sinew_world_trigger, scene.world, scene.ids, 1, 0);
    free(one);
    finish(&scene);
}

static void curves_take_the_hosts_stride(const SinewPack *prop) {
    Scene scene;
    prepare(&scene, prop, 2);
    scene.crowd.curves = true;
    start(&scene);
    SinewLayer layers[] = {layer_of(0, 1, 0), layer_of(0, 1, 0.5)};
    OK(sinew_world_set_layers, scene.world, scene.ids, 2, layers, 1);
    OK(sinew_world_advance, scene.world, 0.25, NULL);
    float values[] = {9, 9, 9, 9};
    OK(sinew_world_curves, scene.world, scene.ids, 2, values, 2);
    CHECK(near(values, ((float[]){0.25f, 9, 0.75f, 9}), sizeof values, 1e-3f));
    FAILS(SHORT_BUFFER, "values", sinew_world_curves, scene.world, scene.ids, 2, values, 0);
    finish(&scene);
    scene.crowd.graph = true;
    FAILS(INVALID, "no graph", sinew_world_create, &scene.def, &scene.world);
}

int main(void) {
    SinewPack *packs[] = {map("hero.sinew"), map("rigged.sinew"), map("layers.sinew"), map("prop.sinew")};
    parameters_drive_states(packs[0]);
    ints_and_bools_read_back(packs[1]);
    events_and_root_motion_need_no_pose(packs[2]);
    curves_take_the_hosts_stride(packs[3]);
    for (int i = 0; i < 4; i++) OK(sinew_pack_close, packs[i]);
    return 0;
}
