// Writes the game's state as lines of JSON: one for the level, and then one for each tick. .ci/game checks them.
#pragma once

#include <cstdio>
#include <memory>

#include "game.hpp"

class Trace {
public:
    Trace(const std::string &path, const Game &game);

    void write(const Game &game);

private:
    void write_point(const char *key, Vec3 point);
    void write_hero(const Arena &arena);
    void write_enemy(const Enemy &enemy);

    std::unique_ptr<std::FILE, int (*)(std::FILE *)> file_;
    std::vector<sinew::JointId> ankles_;
    sinew::JointId pelvis_;
    sinew::SimulationId cape_;
    std::vector<sinew::Float3> cape_points_;
};
