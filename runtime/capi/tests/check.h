// What the tests share. Each is a program that is run in the folder of the baked packs.
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOINTS 67
enum { IDLE, WALK, WAVE, AIM };

static SinewError error;

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s\n  last error %u: %s\n", file, line, what, (unsigned)error.status, error.message);
    abort();
}

#define CHECK(holds) check(holds, #holds, __FILE__, __LINE__)
// These add the last argument to the call.
#define OK(function, ...) CHECK(function(__VA_ARGS__, &error) == SINEW_OK)
#define FAILS(code, words, function, ...)                                                                 \
    (error.message[0] = 0, CHECK(function(__VA_ARGS__, &error) == SINEW_ERROR_##code &&                   \
                                 error.status == SINEW_ERROR_##code && strstr(error.message, words) != NULL))

static inline SinewPack *map(const char *path) {
    SinewPack *pack;
    OK(sinew_pack_map, path, NULL, &pack);
    return pack;
}

static inline uint32_t find(const SinewPack *pack, SinewNameKind kind, const char *name) {
    uint32_t index;
    OK(sinew_pack_find, pack, kind, name, &index);
    return index;
}

// Exactly `size` bytes, so that AddressSanitizer sees the first one too many.
static inline void *aligned(size_t size) {
    void *memory;
    CHECK(posix_memalign(&memory, 64, size) == 0);
    return memset(memory, 0xAB, size);
}

static inline bool near(const void *first, const void *second, size_t bytes, float tolerance) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) {
        if (!(fabsf(((const float *)first)[i] - ((const float *)second)[i]) <= tolerance)) return false;
    }
    return true;
}

// A world of one crowd. Change the definitions between `prepare` and `start`.
typedef struct Scene {
    SinewCrowdDef crowd;
    SinewWorldDef def;
    SinewWorld *world;
    SinewCharacterId *ids;
    size_t count, size;
    SinewMatrix3x4 *output;
} Scene;

static inline void prepare(Scene *scene, const SinewPack *pack, uint32_t count) {
    CHECK(sinew_crowd_def_init(&scene->crowd, sizeof scene->crowd) == SINEW_OK);
    CHECK(sinew_world_def_init(&scene->def, sizeof scene->def) == SINEW_OK);
    uint32_t joints;
    OK(sinew_pack_count, pack, SINEW_NAME_JOINT, &joints);
    scene->crowd.character_stride = joints * sizeof(SinewMatrix3x4);
    scene->crowd.pack = pack;
    scene->count = scene->crowd.capacity = count;
    scene->def.crowds = &scene->crowd;
    scene->def.crowd_count = 1;
}

static inline void start(Scene *scene) {
    SinewWorldInfo info;
    OK(sinew_world_create, &scene->def, &scene->world);
    OK(sinew_world_info, scene->world, &info, sizeof info);
    scene->size = info.output_size;
    scene->output = (SinewMatrix3x4 *)aligned(scene->size);
    scene->ids = (SinewCharacterId *)aligned(scene->count * sizeof *scene->ids);
    OK(sinew_world_spawn, scene->world, 0, scene->ids, scene->count);
}

static inline void step(Scene *scene, double seconds) {
    OK(sinew_world_update, scene->world, seconds, scene->output, scene->size, NULL);
}

static inline void finish(Scene *scene) {
    OK(sinew_world_destroy, scene->world);
    free(scene->output);
    free(scene->ids);
}

static inline SinewLayer layer_of(uint32_t clip, float weight, double time) {
    SinewLayer layer;
    CHECK(sinew_layer_init(&layer, sizeof layer) == SINEW_OK);
    layer.clip = clip;
    layer.weight = weight;
    layer.time = time;
    return layer;
}

// Has each character walk at its own phase.
static inline void walk(Scene *scene) {
    for (size_t i = 0; i < scene->count; i++) {
        SinewLayer layer = layer_of(WALK, 1, 0.01 * (double)i);
        OK(sinew_world_set_layers, scene->world, &scene->ids[i], 1, &layer, 1);
    }
}

static inline SinewPose *new_pose(const SinewPack *pack) {
    size_t size;
    SinewPose *pose;
    OK(sinew_pose_size, pack, &size);
    OK(sinew_pose_init, pack, aligned(size), size, &pose);
    return pose;
}

#endif
