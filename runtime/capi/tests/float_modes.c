// A host's traps, rounding and flushing of denormals change no result, and are left as they were.
#include <fenv.h>
#include <pthread.h>

#include "check.h"

#define WORKERS 4
#define COUNT 37

#ifdef __x86_64__
#include <xmmintrin.h>
#define MODE_BITS (~0x3fu)
// With the flags of the exceptions that have been raised.
static unsigned control_word(void) { return _mm_getcsr(); }
static void flush_denormals(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
#else
#define MODE_BITS (~0u)
static unsigned control_word(void) { return (unsigned)(fegetround() | fegetexcept()); }
static void flush_denormals(void) {}
#endif

typedef struct Mode {
    int rounding, traps;
    bool flushes;
} Mode;

// Of every thread of the host's. Since inexact results may trap, this file computes with no floats.
static Mode mode;
static unsigned callers_word;

static unsigned enter_mode(void) {
    CHECK(fesetenv(FE_DFL_ENV) == 0 && fesetround(mode.rounding) == 0);
    if (mode.flushes) flush_denormals();
    feenableexcept(mode.traps);
    return control_word();
}

typedef struct Task {
    SinewTask run;
    void *context;
} Task;

static void *run_task(void *task) {
    unsigned before = enter_mode();
    ((Task *)task)->run(((Task *)task)->context);
    CHECK(control_word() == before);
    return NULL;
}

static void check_hooks_mode(void) { CHECK((control_word() & MODE_BITS) == (callers_word & MODE_BITS)); }

static void run_on_threads(void *user, uint32_t count, SinewTask run, void *context) {
    pthread_t threads[WORKERS];
    Task task = {run, context};
    (void)user;
    check_hooks_mode();
    for (uint32_t i = 0; i < count; i++) CHECK(pthread_create(&threads[i], NULL, run_task, &task) == 0);
    for (uint32_t i = 0; i < count; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void job(void *runs, uint32_t worker, const SinewJobContext *context) {
    (void)worker, (void)context;
    check_hooks_mode();
    ++*(int *)runs;
}

static uint64_t hashed(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

enum { CALLING_THREAD, POOL, HOST, EXECUTORS };

// From opening the pack to the last frame.
static uint64_t play(const char *path, bool is_flock, int who) {
    static const double frame_time = 1.0 / 60, phase = 0.3;
    static const SinewMatrix3x4 tiny = {{{1e-39f, 0, 0, 0}, {0, 1e-39f, 0, 0}, {0, 0, 1e-39f, 0}}};
    SinewPack *pack = map(path);
    Scene scene;
    prepare(&scene, pack, COUNT);
    scene.crowd.graph = scene.crowd.flock = is_flock;
    scene.crowd.max_layers = !is_flock;
    scene.crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    scene.def.max_workers = WORKERS, scene.def.max_user_jobs = 1;
    start(&scene);

    SinewExecutor executor;
    sinew_executor_init(&executor, sizeof executor);
    if (who == POOL) OK(sinew_pool_create, WORKERS, &executor.pool);
    if (who == HOST) executor.run_tasks = run_on_threads;
    int runs = 0;
    uint32_t index;
    OK(sinew_world_add_job, scene.world, job, &runs, &index);
    SinewLayer layer = layer_of(WALK, 1, phase);
    for (size_t i = 0; i < COUNT && !is_flock; i++) OK(sinew_world_set_layers, scene.world, &scene.ids[i], 1, &layer, 1);
    if (!is_flock) OK(sinew_world_set_transforms, scene.world, scene.ids, 1, &tiny);

    uint64_t hash = 0;
    for (int frame = 0; frame < 10; frame++) {
        OK(sinew_world_update, scene.world, frame_time, scene.output, scene.size, &executor);
        hash = hashed(hash, scene.output, scene.size);
    }
    CHECK(runs == 10);
    FAILS(INVALID, "NaN", sinew_world_advance, scene.world, NAN, NULL);

    SinewRootMotion turn = {{0.1f, 0, 0.7f}, 0.3f};
    OK(sinew_apply_root_motion, &turn, 1, &scene.output[JOINTS]);
    hash = hashed(hash, &scene.output[JOINTS], sizeof *scene.output);

    OK(sinew_pool_destroy, executor.pool);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return hash;
}

int main(void) {
    const Mode modes[] = {
        {FE_TONEAREST, 0, false},
        {FE_TONEAREST, FE_DIVBYZERO | FE_INVALID, false},
        {FE_TONEAREST, 0, true},
        {FE_UPWARD, 0, false},
        {FE_TOWARDZERO, FE_ALL_EXCEPT, true},
    };
    for (int is_flock = 0; is_flock < 2; is_flock++) {
        const char *path = is_flock ? "flock.sinew" : "caped.sinew";
        mode = modes[0];
        callers_word = enter_mode();
        uint64_t expected = play(path, is_flock, CALLING_THREAD);
        for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
            for (int who = 0; who < EXECUTORS; who++) {
                mode = modes[i];
                callers_word = enter_mode();
                CHECK(play(path, is_flock, who) == expected);
                CHECK(control_word() == callers_word);
            }
        }
    }
    return fesetenv(FE_DFL_ENV);
}
