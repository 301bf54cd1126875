// An enemy closes in, flinches from a blow, falls as a ragdoll when its health is gone, and gets up again.
#pragma once

#include "fighter.hpp"

struct Enemy : Fighter {
    enum class State { standing, down, rising };
    static constexpr float FULL_HEALTH = 3;

    State state = State::standing;
    float health = FULL_HEALTH;
    int ticks_down = 0;
    bool is_closing_in = false;

    void think(const Rig &rig, Vec3 hero);
    bool touches(const Rig &rig, Vec3 centre, float radius) const;
    void take_hit(const Rig &rig, Vec3 point, Vec3 direction, float damage);

private:
    Vec3 wanted_velocity(const Rig &rig, Vec3 hero);
};
