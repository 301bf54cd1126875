// Executors, the host's jobs, profiler zones, and calls during a frame.
#include <pthread.h>

#include "check.h"

#define WORKERS 4

typedef struct Task {
    SinewTask run;
    void *context;
} Task;

static void *run_task(void *task) {
    ((Task *)task)->run(((Task *)task)->context);
    return NULL;
}

static void run_on_threads(void *calls, uint32_t count, SinewTask run, void *context) {
    pthread_t threads[WORKERS];
    Task task = {run, context};
    CHECK(count <= WORKERS);
    for (uint32_t i = 0; i < count; i++) CHECK(pthread_create(&threads[i], NULL, run_task, &task) == 0);
    for (uint32_t i = 0; i < count; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    ++*(int *)calls;
}

typedef struct Zones {
    int depth, local_poses;
} Zones;

static void begin_zone(void *user, uint32_t worker, const char *name) {
    Zones *zones = (Zones *)user + worker;
    CHECK(worker < WORKERS && zones->depth++ == 0);
    zones->local_poses += strcmp(name, "local_pose") == 0;
}

static void end_zone(void *user, uint32_t worker) { CHECK(--((Zones *)user)[worker].depth == 0); }

static void every_executor_gives_the_same_bits(Scene *scene, SinewPool *pool) {
    int calls = 0;
    SinewExecutor executors[3];
    for (int i = 0; i < 3; i++) sinew_executor_init(&executors[i], sizeof *executors);
    executors[1].pool = pool;
    executors[2].run_tasks = run_on_threads;
    executors[2].user = &calls;
    step(scene, 0.1);
    for (int i = 0; i < 3; i++) {
        Zones zones[WORKERS] = {{0, 0}};
        void *output = aligned(scene->size);
        OK(sinew_world_set_profiler, scene->world, (&(SinewProfiler){begin_zone, end_zone, zones}));
        OK(sinew_world_evaluate, scene->world, output, scene->size, &executors[i]);
        OK(sinew_world_set_profiler, scene->world, NULL);
        CHECK(memcmp(output, scene->output, scene->size) == 0);
        int batches = 0;
        for (int worker = 0; worker < WORKERS; worker++) {
            CHECK(zones[worker].depth == 0);
            batches += zones[worker].local_poses;
        }
        CHECK((size_t)batches == scene->count / 8);
        free(output);
    }
    CHECK(calls > 0);
    executors[2].pool = pool;
    FAILS(INVALID, "both", sinew_world_advance, scene->world, 0, &executors[2]);
}

typedef struct Visit {
    Scene *scene;
    SinewPool *pool;
    SinewMatrix3x4 seen;
} Visit;

static void visit(void *user, uint32_t worker, const SinewJobContext *context) {
    Visit *visit = user;
    Scene *scene = visit->scene;
    const void *matrices;
    OK(sinew_job_output, context, scene->ids[100], &matrices);
    memcpy(&visit->seen, matrices, sizeof visit->seen);

    SinewWorldInfo info;
    CHECK(worker < WORKERS);
    FAILS(BUSY, "world", sinew_world_info, scene->world, &info, sizeof info);
    FAILS(BUSY, "world", sinew_world_despawn, scene->world, scene->ids, 1);
    FAILS(BUSY, "world", sinew_world_advance, scene->world, 1, NULL);
    FAILS(BUSY, "world", sinew_world_destroy, scene->world);
    FAILS(BUSY, "pool", sinew_pool_destroy, visit->pool);
}

static void a_job_sees_the_output_but_cannot_touch_the_world(Scene *scene, SinewPool *pool) {
    Visit state = {.scene = scene, .pool = pool};
    SinewEdgeEnd job = {.kind = SINEW_EDGE_END_JOB}, crowd = {.kind = SINEW_EDGE_END_CROWD};
    SinewEdgeEnd character = {.kind = SINEW_EDGE_END_CHARACTER, .character = scene->ids[100]};
    SinewExecutor executor;
    sinew_executor_init(&executor, sizeof executor);
    executor.pool = pool;
    FAILS(NULL, "`job`", sinew_world_add_job, scene->world, NULL, NULL, &job.index);
    for (int round = 0; round < 2; round++) {
        OK(sinew_world_add_job, scene->world, visit, &state, &job.index);
        FAILS(FULL, "user jobs", sinew_world_add_job, scene->world, visit, NULL, &job.index);
        OK(sinew_world_add_edge, scene->world, round ? crowd : character, job);
        OK(sinew_world_update, scene->world, 0.1, scene->output, scene->size, &executor);
        CHECK(memcmp(&state.seen, &scene->output[100 * JOINTS], sizeof state.seen) == 0);
        OK(sinew_world_add_edge, scene->world, job, crowd);
        FAILS(INVALID, "cycle", sinew_world_update, scene->world, 0.1, scene->output, scene->size, &executor);
        OK(sinew_world_clear_jobs, scene->world);
    }
}

// Each call either runs alone or is refused, so the clock counts exactly those that succeeded.
static void *contend(void *user) {
    size_t done = 0;
    while (done < 200) {
        SinewStatus status = sinew_world_advance(user, 1.0 / 1024, NULL, NULL);
        CHECK(status == SINEW_OK || status == SINEW_ERROR_BUSY);
        done += status == SINEW_OK;
    }
    return NULL;
}

static void overlapping_calls_are_refused(Scene *scene) {
    pthread_t threads[WORKERS];
    SinewLayer layer;
    walk(scene);
    for (int i = 0; i < WORKERS; i++) CHECK(pthread_create(&threads[i], NULL, contend, scene->world) == 0);
    for (int i = 0; i < WORKERS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    OK(sinew_world_layer, scene->world, scene->ids[0], 0, &layer, sizeof layer);
    CHECK(layer.time == WORKERS * 200.0 / 1024);
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    SinewPool *pool;
    FAILS(INVALID, "not 0", sinew_pool_create, 0, &pool);
    OK(sinew_pool_create, 2 * WORKERS, &pool);
    Scene scene;
    prepare(&scene, pack, 512);
    scene.def.max_workers = WORKERS;
    scene.def.max_user_jobs = 1;
    scene.def.max_user_edges = 2;
    start(&scene), walk(&scene);
    every_executor_gives_the_same_bits(&scene, pool);
    a_job_sees_the_output_but_cannot_touch_the_world(&scene, pool);
    overlapping_calls_are_refused(&scene);
    finish(&scene);
    OK(sinew_pool_destroy, pool);
    OK(sinew_pack_close, pack);
    return 0;
}
