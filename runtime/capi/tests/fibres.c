// A frame on fibres with small stacks, which is suspended on one thread and resumed on another.
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

// What docs/c-integration.md promises. Below it lies a page that can't be touched.
#define STACK (64 * 1024)
#define GUARD (64 * 1024)

typedef struct Fibre {
    ucontext_t self, caller;
    char *memory;
} Fibre;

static Scene scene;
static Fibre frame, worker;
static SinewTask task;
static void *context;
static uint32_t tasks;

static void begin(Fibre *fibre, void (*body)(void)) {
    fibre->memory = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(fibre->memory + GUARD, STACK, PROT_READ | PROT_WRITE) == 0 && getcontext(&fibre->self) == 0);
    fibre->self.uc_stack.ss_sp = fibre->memory + GUARD;
    fibre->self.uc_stack.ss_size = STACK;
    fibre->self.uc_link = &fibre->caller;
    makecontext(&fibre->self, body, 0);
}

static void *resume(void *fibre) {
    CHECK(swapcontext(&((Fibre *)fibre)->caller, &((Fibre *)fibre)->self) == 0);
    return NULL;
}

static void resume_on_a_new_thread(Fibre *fibre) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, resume, fibre) == 0 && pthread_join(thread, NULL) == 0);
}

static void suspend(void *user, uint32_t count, SinewTask new_task, void *new_context) {
    (void)user;
    tasks = count, task = new_task, context = new_context;
    CHECK(swapcontext(&frame.self, &frame.caller) == 0);
}

// Every stage: a graph, the start of a transition, and foot placement.
static void play(Scene *played, const SinewExecutor *executor) {
    SinewGroundQueries rays;
    played->crowd.graph = true;
    played->crowd.max_grounded = 200;
    played->def.max_workers = 4;
    start(played), step(played, 0.1), step(played, 0.1);
    for (size_t i = 0; i < played->count; i++) {
        OK(sinew_world_set_floats, played->world, &played->ids[i], 1, 0, &(float){3});
        OK(sinew_world_set_foot_placement, played->world, &played->ids[i], 1, (&(SinewFootPlacement){1, 1}));
    }
    OK(sinew_world_advance, played->world, 0.1, executor);
    OK(sinew_world_query_ground, played->world, executor, &rays, sizeof rays);
    OK(sinew_world_evaluate, played->world, played->output, played->size, executor);
}

static void run_frame(void) {
    SinewExecutor executor;
    sinew_executor_init(&executor, sizeof executor);
    executor.run_tasks = suspend;
    play(&scene, &executor);
}

static void run_task(void) { task(context); }

int main(void) {
    SinewPack *pack = map("hero.sinew");
    Scene plain;
    prepare(&plain, pack, 200);
    play(&plain, NULL);

    prepare(&scene, pack, 200);
    begin(&frame, run_frame);
    resume(&frame);
    CHECK(tasks == 4);
    // One after another, so a task that waited for another would hang.
    while (tasks > 0) {
        begin(&worker, run_task);
        resume_on_a_new_thread(&worker);
        if (--tasks == 0) resume_on_a_new_thread(&frame);
    }
    CHECK(memcmp(scene.output, plain.output, scene.size) == 0);
    finish(&scene), finish(&plain);
    OK(sinew_pack_close, pack);
    return 0;
}
