// Programs that were built with an older or a newer header.
#include "check.h"

static void missing_fields_take_their_defaults(Scene *scene) {
    // Two layers that end before `speed`.
    size_t old_size = offsetof(SinewLayer, speed);
    char *old = aligned(2 * old_size);
    for (size_t i = 0; i < 2; i++) {
        CHECK(sinew_layer_init((SinewLayer *)(void *)(old + i * old_size), old_size) == SINEW_OK);
        memcpy(old + i * old_size + offsetof(SinewLayer, clip), &(uint32_t){WALK}, sizeof(uint32_t));
    }
    OK(sinew_world_set_layers, scene->world, scene->ids, 1, (SinewLayer *)(void *)old, 2);
    SinewLayer read, expected = layer_of(WALK, 1, 0);
    OK(sinew_world_layer, scene->world, scene->ids[0], 1, &read, sizeof read);
    CHECK(memcmp(&read, &expected, sizeof read) == 0);
    free(old);

    size_t *old_info = aligned(sizeof(size_t));
    OK(sinew_world_info, scene->world, (SinewWorldInfo *)old_info, sizeof(size_t));
    CHECK(*old_info == scene->size);
    free(old_info);
}

static void unknown_fields_must_be_unused(Scene *scene) {
    struct {
        SinewLayer known;
        uint64_t later;
    } layer = {.later = 1};
    CHECK(sinew_layer_init(&layer.known, sizeof layer) == SINEW_OK && layer.later == 0);
    OK(sinew_world_set_layers, scene->world, scene->ids, 1, &layer.known, 1);
    layer.later = 1;
    FAILS(UNSUPPORTED, "newer", sinew_world_set_layers, scene->world, scene->ids, 1, &layer.known, 1);

    struct {
        SinewFrameStats known;
        uint64_t later;
    } stats = {.later = 1};
    OK(sinew_world_stats, scene->world, &stats.known, sizeof stats);
    CHECK(stats.later == 0);
}

static void a_struct_without_its_size_is_refused(Scene *scene) {
    SinewLayer layers[2] = {layer_of(WALK, 1, 0)};
    FAILS(INVALID, "another size", sinew_world_set_layers, scene->world, scene->ids, 1, layers, 2);
    FAILS(INVALID, "sizeof", sinew_world_set_layers, scene->world, scene->ids, 1, &layers[1], 1);
    CHECK(sinew_layer_init(NULL, sizeof *layers) == SINEW_ERROR_NULL);
    CHECK(sinew_layer_init(layers, 3) == SINEW_ERROR_INVALID);
}

#define ENDS_WITH(Type, field) CHECK(offsetof(Type, field) + sizeof((Type *)NULL)->field == sizeof(Type))

// A later field in the padding at the end would leave the size as it is, and be read from garbage.
static void no_tagged_struct_ends_in_padding(void) {
    ENDS_WITH(SinewWorldDef, recording_size);
    ENDS_WITH(SinewCrowdDef, reserved_last);
    ENDS_WITH(SinewObstacle, reserved);
    ENDS_WITH(SinewDeformDef, reserved);
    ENDS_WITH(SinewLod, reserved);
    ENDS_WITH(SinewPlay, reserved);
    ENDS_WITH(SinewOverride, reserved);
    ENDS_WITH(SinewBudget, reserved);
    ENDS_WITH(SinewAgent, reserved);
    ENDS_WITH(SinewDetail, interpolate);
    ENDS_WITH(SinewDynamics, wind);
    ENDS_WITH(SinewExecutor, concurrency);
    ENDS_WITH(SinewLayer, playback);
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    Scene scene;
    prepare(&scene, pack, 1);
    start(&scene);
    missing_fields_take_their_defaults(&scene);
    unknown_fields_must_be_unused(&scene);
    a_struct_without_its_size_is_refused(&scene);
    no_tagged_struct_ends_in_padding();
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
