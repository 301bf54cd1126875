// A small engine with its own arena and threads, which drives 10,000 characters.
//
//     engine [PACK [FRAMES [THREADS]]]
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "game.hpp"

int main(int argc, char **argv) try {
    auto number = [&](int index, int otherwise) { return std::max(1, index < argc ? std::atoi(argv[index]) : otherwise); };
    Game game(argc > 1 ? argv[1] : "hero.sinew", 10'000, std::uint32_t(number(3, 2)));

    std::vector<double> times;
    for (int frame = number(2, 120); frame > 0; frame--) {
        auto start = std::chrono::steady_clock::now();
        game.frame();
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }

    std::uint32_t checksum = 0;
    for (std::size_t i = 0; i < game.palette_floats; i++) {
        std::uint32_t bits;
        std::memcpy(&bits, &game.palettes[i], sizeof bits);
        checksum = checksum * 31 + bits;
    }
    std::sort(times.begin(), times.end());
    std::printf("%zu footsteps, checksum %08x\n", game.footsteps, unsigned(checksum));
    std::printf("%.3f ms a frame (median)\n", times[times.size() / 2]);
} catch (const std::exception &error) {
    std::fprintf(stderr, "engine: %s\n", error.what());
    return 1;
}
