// Random arguments for abuse.c, most of them good.
#include "check.h"

#define PACKS 7
#define KNOWN 24

static uint64_t seed = 1;
// Living or not.
static SinewCharacterId known[KNOWN];

static uint32_t below(uint32_t count) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((seed >> 32) * count >> 32);
}

static uint32_t index_of(uint32_t count) {
    const uint32_t bad[] = {count, 255, 65535, 65536, 1u << 31, UINT32_MAX};
    return below(24) ? below(count) : bad[below(6)];
}

static size_t about(size_t size) { return below(8) ? size : below((uint32_t)size + 2); }

static float number(void) {
    const float odd[] = {0, 1, -1, 1e-40f, 1e9f, 3e38f, -3e38f, INFINITY, NAN};
    return below(32) ? (float)below(1000) / 1000 : odd[below(9)];
}

static void fill(void *floats, size_t size) {
    for (size_t at = 0; floats && at + 4 <= size; at += 4) {
        float value = number();
        memcpy((char *)floats + at, &value, 4);
    }
}

static void *buffers[16];
static size_t buffer_count;

// It lasts until the call has been made.
static void *keep(size_t size) { return buffers[buffer_count++] = aligned(size); }

static void free_buffers(void) {
    while (buffer_count > 0) free(buffers[--buffer_count]);
}

// Now and then NULL, or misaligned.
static void *room(size_t size) {
    uint32_t fault = below(48);
    return fault == 0 ? NULL : (char *)keep(size + (fault == 1)) + (fault == 1);
}

static void *numbers(size_t size) {
    void *floats = room(size);
    fill(floats, size);
    return floats;
}

static const bool *flags(size_t count) {
    bool *values = (bool *)keep(count);
    for (size_t i = 0; i < count; i++) values[i] = below(2);
    return values;
}

static SinewCharacterId some_id(void) {
    SinewCharacterId made_up = {index_of(4), index_of(4)};
    return below(16) ? known[below(below(2) ? 12 : KNOWN)] : made_up;
}

static const SinewCharacterId *some_ids(size_t count) {
    SinewCharacterId *ids = (SinewCharacterId *)keep(count * sizeof *ids);
    for (size_t i = 0; i < count; i++) ids[i] = some_id();
    return below(64) ? ids : NULL;
}

static const SinewLayer *layers(size_t count) {
    SinewLayer *all = (SinewLayer *)keep(count * sizeof *all);
    for (SinewLayer *layer = all; layer < all + count; layer++) {
        *layer = layer_of(index_of(4), number(), number());
        layer->speed = number(), layer->playback = index_of(5);
        if (!below(3)) layer->mode = index_of(3), layer->mask = index_of(1);
    }
    return all;
}

static const SinewIkTarget *targets(size_t count) {
    SinewIkTarget *all = (SinewIkTarget *)keep(count * sizeof *all);
    fill(all, count * sizeof *all);
    for (size_t i = 0; i < count; i++) all[i].space = index_of(3);
    return all;
}

static const SinewDetail *details(size_t count) {
    SinewDetail *all = (SinewDetail *)keep(count * sizeof *all);
    for (SinewDetail *detail = all; detail < all + count; detail++) {
        CHECK(sinew_detail_init(detail, sizeof *detail) == SINEW_OK);
        detail->importance = number(), detail->interval = (uint8_t)index_of(4), detail->lod = (uint8_t)index_of(2);
        detail->on_screen = below(4), detail->interpolate = below(2);
    }
    return all;
}

// By the line of the call.
static struct {
    const char *name;
    unsigned passed, failed;
} tried[400];

static bool note(SinewStatus status, const char *name, int line) {
    tried[line].name = name;
    *(status == SINEW_OK ? &tried[line].passed : &tried[line].failed) += 1;
    bool explained = error.status == status && error.message[0] && memchr(error.message, 0, sizeof error.message);
    check(status == SINEW_OK || (status < SINEW_ERROR_INTERNAL && explained), name, "abuse.c", line);
    return status == SINEW_OK;
}

#define TRY(function, ...) note(function(__VA_ARGS__, &error), #function, __LINE__)
#define CASE(number, ...) case number: TRY(__VA_ARGS__); break;

// Or the run would show little.
static void check_that_each_call_passed_and_failed(void) {
    unsigned all = 0, one_sided = 0;
    for (size_t line = 0; line < sizeof tried / sizeof *tried; line++) {
        all += tried[line].name != NULL;
        if (!tried[line].name || (tried[line].passed && tried[line].failed)) continue;
        printf("%s passed %u times and failed %u\n", tried[line].name, tried[line].passed, tried[line].failed);
        one_sided++;
    }
    CHECK(all > 80 && one_sided <= all / 20);
}
