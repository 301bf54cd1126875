// Characters, layers and the layout of the output.
#include "check.h"

static const SinewMatrix3x4 MOVED = {{{1, 0, 0, 5}, {0, 1, 0, 6}, {0, 0, 1, 7}}};

static void a_bad_item_is_skipped_and_reported(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 4);
    start(&scene);
    OK(sinew_world_despawn, scene.world, &scene.ids[1], 1);
    SinewCharacterId fresh[2], all[4];
    FAILS(FULL, "only 4", sinew_world_spawn, scene.world, 0, fresh, 2);
    CHECK(error.item == 1 && fresh[0].place == scene.ids[1].place && fresh[1].generation == 0);
    OK(sinew_world_characters, scene.world, all, 4);
    CHECK(all[1].generation == fresh[0].generation);

    SinewMatrix3x4 transforms[] = {MOVED, MOVED, MOVED, MOVED};
    transforms[2].rows[0][0] = NAN;
    FAILS(STALE_ID, "despawned", sinew_world_set_transforms, scene.world, scene.ids, 4, transforms);
    CHECK(error.item == 1 && error.skipped == 2);
    OK(sinew_world_transforms, scene.world, all, 4, transforms);
    for (int i = 0; i < 4; i++) CHECK(transforms[i].rows[0][3] == (i == 0 || i == 3 ? 5 : 0));

    bool alive[3];
    SinewCharacterId asked[] = {scene.ids[0], scene.ids[1], {UINT32_MAX, 1}};
    OK(sinew_world_contains, scene.world, asked, 3, alive);
    CHECK(alive[0] && !alive[1] && !alive[2]);
    finish(&scene);
}

static void layers_keep_their_clocks(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    start(&scene);
    SinewLayer layers[] = {layer_of(IDLE, 1, 0), layer_of(WALK, 1, 0.1), layer_of(IDLE, 1, 0.2), layer_of(WALK, 1, 0.3)};
    layers[3].speed = 2;
    layers[3].playback = SINEW_PLAYBACK_PING_PONG;
    OK(sinew_world_set_layers, scene.world, scene.ids, 2, layers, 2);
    OK(sinew_world_advance, scene.world, 0.125, NULL);
    OK(sinew_world_set_layer_weights, scene.world, scene.ids, 2, 1, ((float[]){0, 0.5f}));
    OK(sinew_world_set_layer, scene.world, scene.ids, 2, 0, layers);

    SinewLayer read;
    OK(sinew_world_layer, scene.world, scene.ids[1], 1, &read, sizeof read);
    CHECK(read.time == 0.3 + 0.25 && read.weight == 0.5f && read.playback == SINEW_PLAYBACK_PING_PONG);
    OK(sinew_world_layer, scene.world, scene.ids[1], 0, &read, sizeof read);
    CHECK(memcmp(&read, &layers[1], sizeof read) == 0);
    FAILS(OUT_OF_RANGE, "no layer 2", sinew_world_layer, scene.world, scene.ids[1], 2, &read, sizeof read);

    SinewFrameStats stats;
    OK(sinew_world_evaluate, scene.world, scene.output, scene.size, NULL);
    OK(sinew_world_stats, scene.world, &stats, sizeof stats);
    CHECK(stats.characters_posed == 2 && stats.clips_sampled == 3);
    finish(&scene);
}

static void output_takes_the_hosts_layout(const SinewPack *pack) {
    Scene plain, host;
    prepare(&plain, pack, 3);
    prepare(&host, pack, 3);
    uint16_t joints[] = {60, 5};
    host.crowd.layout = (SinewMatrixLayout){SINEW_MATRIX_COLUMN_MAJOR_4X4, SINEW_FLIP_Z, 80, joints, 2};
    host.crowd.character_stride = 256;
    start(&plain), walk(&plain), step(&plain, 0.1);
    start(&host), walk(&host), step(&host, 0.1);

    size_t offsets[3];
    OK(sinew_world_output_offsets, host.world, host.ids, 3, offsets);
    for (size_t i = 0; i < 3 * 2; i++) {
        const unsigned char *bytes = (unsigned char *)host.output + offsets[i / 2] + 80 * (i % 2);
        const float *columns = (const void *)bytes;
        CHECK(offsets[i / 2] == 256 * (i / 2) && columns[15] == 1 && bytes[64] == 0xAB);
        for (int at = 0; at < 12; at++) {
            int row = at / 4, column = at % 4;
            float expected = plain.output[i / 2 * JOINTS + joints[i % 2]].rows[row][column];
            CHECK(fabsf(columns[4 * column + row] - ((row == 2) == (column == 2) ? expected : -expected)) < 1e-5f);
        }
    }
    finish(&plain);
    finish(&host);
}

static void an_attached_character_follows_its_joint(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.output = SINEW_OUTPUT_MODEL;
    scene.def.max_attachments = 1;
    start(&scene), walk(&scene);
    uint32_t hand = find(pack, SINEW_NAME_JOINT, "RightHand");
    OK(sinew_world_attach, scene.world, scene.ids[0], scene.ids[1], hand, NULL);
    FAILS(INVALID, "cycle", sinew_world_attach, scene.world, scene.ids[1], scene.ids[0], hand, &MOVED);
    for (int attached = 1; attached >= 0; attached--) {
        SinewMatrix3x4 transform;
        step(&scene, 0.3);
        OK(sinew_world_transforms, scene.world, scene.ids, 1, &transform);
        CHECK(near(&transform, &scene.output[JOINTS + hand], sizeof transform, 1e-5f) == attached);
        OK(sinew_world_detach, scene.world, scene.ids[0]);
    }
    finish(&scene);
}

static void bad_pointers_are_refused(SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    start(&scene);
    char *bytes = (char *)scene.output;
    FAILS(NULL, "`world`", sinew_world_update, NULL, 0, bytes, scene.size, NULL);
    FAILS(NULL, "`output`", sinew_world_update, scene.world, 0, NULL, scene.size, NULL);
    FAILS(NULL, "`ids`", sinew_world_despawn, scene.world, NULL, 1);
    FAILS(SHORT_BUFFER, "needs 6432", sinew_world_update, scene.world, 0, bytes, scene.size - 1, NULL);
    FAILS(MISALIGNED, "`output`", sinew_world_update, scene.world, 0, bytes + 1, scene.size, NULL);
    FAILS(MISALIGNED, "`ids`", sinew_world_despawn, scene.world, (void *)(bytes + 2), 1);
    FAILS(INVALID, "items", sinew_world_despawn, scene.world, scene.ids, (size_t)-1);
    FAILS(INVALID, "isn't a world", sinew_world_advance, (SinewWorld *)pack, 0, NULL);
    FAILS(INVALID, "time step", sinew_world_update, scene.world, INFINITY, bytes, scene.size, NULL);
    CHECK(sinew_world_spawn(scene.world, 1, scene.ids, 0, NULL) == SINEW_OK);
    for (size_t i = 0; i < scene.size; i++) CHECK(bytes[i] == (char)0xAB);

    FAILS(IN_USE, "destroy", sinew_pack_close, pack);
    step(&scene, 0.1);
    finish(&scene);
    OK(sinew_world_destroy, NULL);
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    a_bad_item_is_skipped_and_reported(pack);
    layers_keep_their_clocks(pack);
    output_takes_the_hosts_layout(pack);
    an_attached_character_follows_its_joint(pack);
    bad_pointers_are_refused(pack);
    OK(sinew_pack_close, pack);
    return 0;
}
