// The hero's attack: a clip in a slot, warped to the nearest enemy, with a hit box and a hit-stop.
#pragma once

#include "enemy.hpp"
#include "input.hpp"

struct Hero : Fighter {
    Attack attack;      // The latest.
    int target = -1;    // Among the enemies, while an attack is warped to one.
    float damage = 0;   // Of the hit box, which is closed at 0.
    Vec3 hit_box;       // The centre of a sphere.
    int hits = 0;
    Action waiting = Action::none;  // One that was asked for a little too early.
    int ticks_waited = 0;

    static float hit_box_radius(const Rig &rig) { return 0.06f * rig.height; }

    // Before an advance.
    void obey(const Rig &rig, const Input &input, sinew::Span<const Enemy> enemies);
    // After the pose.
    void strike(const Rig &rig, sinew::Span<SinewFiredEvent> events, sinew::Span<Enemy> enemies);

private:
    void start(const Rig &rig, Action action, sinew::Span<const Enemy> enemies);
    void aim(const Rig &rig, Vec3 enemy) const;
};
