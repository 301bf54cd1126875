// The world of the hero and the enemies, and the order of the calls in one tick.
#pragma once

#include "hero.hpp"

struct Fighters {
    Hero hero;
    std::array<Enemy, 3> enemies;
};

class Arena {
public:
    Rig rig;
    Level level;
    sinew::Pack more_clips;  // Before the world, which it must outlive.
    sinew::World world;
    Fighters fighters;
    std::vector<std::byte> output;  // The fighters' vertices, which Sinew deforms.

    explicit Arena(const std::string &pack_path);

    void tick(const Input &input);
    void add_clips(const std::string &path);

private:
    void create_world();
    void settle_roots();
};
