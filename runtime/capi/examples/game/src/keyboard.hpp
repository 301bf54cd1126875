// The keys and the mouse.
#pragma once

#include "camera.hpp"
#include "input.hpp"

constexpr const char *KEYS =
    "WASD or arrows: walk   Shift: run   J or Space: punch   L: load the clip pack   K: kick, from that pack\n"
    "R: roll back a second   Q, E, mouse drag, wheel: camera   Escape: quit";

// For one tick. It also moves the camera.
Orders read_keyboard(Camera &camera);
