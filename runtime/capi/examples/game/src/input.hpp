// What the player asks for, from the keyboard or a script.
#pragma once

#include "maths.hpp"

constexpr int TICKS_PER_SECOND = 60;
constexpr float TICK = 1.0f / TICKS_PER_SECOND;

enum class Action { none, punch, kick, cheer };

// All that decides one tick. A rollback replays these.
struct Input {
    Vec3 heading;  // In the world. Of unit length, or zero to stand.
    bool runs = false;
    Action action = Action::none;
};

// The same with what happens between ticks, and is never replayed.
struct Orders {
    Input input;
    bool rolls_back = false;
    bool loads_clips = false;
    bool quits = false;
    const char *screenshot = nullptr;
};
