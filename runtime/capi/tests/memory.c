// The host's block, allocator and log.
#include "check.h"

typedef struct Heap {
    int calls, failing_call, live, messages;
    size_t bytes, misalignment;
} Heap;

static void *allocate(void *user, size_t size, size_t alignment) {
    Heap *heap = user;
    CHECK(alignment <= 64);
    if (++heap->calls == heap->failing_call) return NULL;
    heap->live++;
    heap->bytes += size;
    return (char *)aligned(size + heap->misalignment) + heap->misalignment;
}

static void deallocate(void *user, void *memory, size_t size) {
    Heap *heap = user;
    heap->live--;
    heap->bytes -= size;
    free((char *)memory - heap->misalignment);
}

static void note(void *user, SinewLogLevel level, const char *message) {
    CHECK(level == SINEW_LOG_ERROR && strcmp(message, error.message) == 0);
    ((Heap *)user)->messages++;
}

// Opens two packs, runs a world of both, and ends whatever it got.
static SinewStatus session(Heap *heap) {
    SinewHost host = {allocate, deallocate, note, heap};
    SinewPack *pack = NULL, *prop = NULL;
    SinewStatus status = sinew_pack_map("layers.sinew", &host, &pack, &error);
    if (status == SINEW_OK) status = sinew_pack_map("prop.sinew", &host, &prop, &error);
    if (status == SINEW_OK) {
        Scene scene;
        prepare(&scene, pack, 10);
        SinewCrowdDef crowds[] = {scene.crowd, scene.crowd};
        crowds[1].pack = prop;
        scene.def.crowds = crowds;
        scene.def.crowd_count = 2;
        scene.def.host = host;
        status = sinew_world_create(&scene.def, &scene.world, &error);
        if (status == SINEW_OK) OK(sinew_world_advance, scene.world, 1, NULL);
        OK(sinew_world_destroy, scene.world);
    }
    OK(sinew_pack_close, prop);
    OK(sinew_pack_close, pack);
    CHECK(heap->live == 0 && heap->bytes == 0 && heap->messages == (status != SINEW_OK));
    return status;
}

static void any_allocation_may_fail(void) {
    Heap heap = {0};
    CHECK(session(&heap) == SINEW_OK && heap.calls == 3);
    for (int call = 1; call <= heap.calls; call++) {
        CHECK(session(&(Heap){.failing_call = call}) == SINEW_ERROR_OUT_OF_MEMORY);
    }
    CHECK(session(&(Heap){.misalignment = 8}) == SINEW_ERROR_MISALIGNED);
}

static void a_world_fits_the_size_that_it_asks_for(const SinewPack *pack) {
    Heap heap = {0};
    Scene scene;
    prepare(&scene, pack, 20);
    scene.def.host = (SinewHost){allocate, deallocate, NULL, &heap};
    scene.def.max_workers = scene.def.max_user_jobs = 3;
    size_t size;
    OK(sinew_world_memory_size, &scene.def, &size);
    for (size_t offset = 0; offset < 64; offset++) {
        char *block = aligned(size + offset);
        scene.def.memory = block + offset;
        scene.def.memory_size = size - 1;
        FAILS(SHORT_BUFFER, "needs", sinew_world_create, &scene.def, &scene.world);
        scene.def.memory_size = size;
        start(&scene), walk(&scene), step(&scene, 0.1), finish(&scene);
        FAILS(INVALID, "no longer", sinew_world_destroy, scene.world);
        free(block);
    }
    CHECK(heap.calls == 0);
    scene.def.memory = NULL;
    FAILS(NULL, "`memory`", sinew_world_create, &scene.def, &scene.world);
}

static void there_is_a_limit_to_crowds(const SinewPack *pack) {
    static SinewCrowdDef crowds[1025];
    Scene scene;
    prepare(&scene, pack, 1);
    for (int i = 0; i < 1025; i++) crowds[i] = scene.crowd;
    scene.def.crowds = crowds;
    scene.def.crowd_count = 1025;
    FAILS(INVALID, "1024", sinew_world_create, &scene.def, &scene.world);
    scene.def.crowd_count = 1024;
    start(&scene);
    OK(sinew_world_spawn, scene.world, 1023, scene.ids, 1);
    CHECK(scene.ids[0].place >> 22 == 1023);
    step(&scene, 0.1), finish(&scene);
    crowds[1000].pack = NULL;
    FAILS(NULL, "pack", sinew_world_create, &scene.def, &scene.world);
}

int main(void) {
    any_allocation_may_fail();
    SinewPack *pack = map("layers.sinew");
    a_world_fits_the_size_that_it_asks_for(pack);
    there_is_a_limit_to_crowds(pack);
    OK(sinew_pack_close, pack);
    return 0;
}
