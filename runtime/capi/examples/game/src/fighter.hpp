// How the hero and the enemies get about: on a blend space or matched, and with their roots on the stairs.
#pragma once

#include "level.hpp"
#include "must.hpp"
#include "rig.hpp"

// It is plain data, so a copy is a snapshot of the game's side.
struct Fighter {
    sinew::Character character;
    int frozen_ticks = 0;  // What is left of a hit-stop.

    void spawn(SinewWorld *world, std::uint32_t crowd, Vec3 position, float yaw);
    Vec3 position() const { return position_of(must(character.transform())); }
    bool is_acting(const Rig &rig) const { return must(character.slot(rig.slot)).clip != SINEW_NONE; }

    // Before an advance.
    void steer(const Rig &rig, Vec3 velocity) const;
    void count_down_hit_stop();
    // After an advance, in which root motion has moved it.
    void keep_clear_of(const Rig &rig, Vec3 other) const;
    void follow_floor(const Rig &rig, const Level &level) const;
};
