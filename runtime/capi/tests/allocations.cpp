// The example engine's frames, and failing calls, never reach any allocator. AddressSanitizer sees every
// call of malloc and new, Rust's included.
#include <atomic>

#include "../examples/engine/game.hpp"
#include "check.h"

extern "C" __attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void *, size_t), void (*)(const volatile void *));

static std::atomic<int> calls;

int main() {
    if (!__sanitizer_install_malloc_and_free_hooks) return puts("Skipped: it needs AddressSanitizer."), 77;
    __sanitizer_install_malloc_and_free_hooks([](const volatile void *, size_t) { calls++; },
                                              [](const volatile void *) { calls++; });
    sinew::Pack pack;
    OK(sinew_pack_map, "hero.sinew", nullptr, pack.put());
    CHECK(calls > 0);

    Game game("hero.sinew", 600, 4);
    // The sanitizer itself allocates as a thread starts, so wait until all four have.
    std::atomic<int> started{0};
    game.threads().parallel_for(4, [&] {
        for (started++; started < 4;) std::this_thread::yield();
    });
    calls = 0;
    for (int frame = 0; frame < 150; frame++) game.frame();
    uint32_t index;
    FAILS(NOT_FOUND, "nothing", sinew_pack_find, pack, SINEW_NAME_CLIP, "nothing", &index);
    CHECK(calls == 0 && game.footsteps > 600);
}
