// Just enough vectors and matrices. Space is that of packs: right-handed, Y up, in metres.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <sinew.hpp>

constexpr float PI = 3.14159265f;

struct Vec3 {
    float x = 0, y = 0, z = 0;
    operator sinew::Float3() const { return {x, y, z}; }
};

constexpr Vec3 UP{0, 1, 0};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalized(Vec3 a) { return length(a) > 1e-6f ? a * (1 / length(a)) : Vec3{}; }
inline Vec3 mix(Vec3 from, Vec3 to, float share) { return from + (to - from) * share; }
inline Vec3 flat(Vec3 a) { return {a.x, 0, a.z}; }
inline Vec3 vec3(const float (&items)[3]) { return {items[0], items[1], items[2]}; }
inline float move_toward(float from, float to, float step) { return from + std::clamp(to - from, -step, step); }

// A yaw is in radians, from +Z toward +X.
inline Vec3 direction_of(float yaw) { return {std::sin(yaw), 0, std::cos(yaw)}; }
inline float yaw_of(Vec3 direction) { return std::atan2(direction.x, direction.z); }
inline float yaw_of(const SinewMatrix3x4 &matrix) { return std::atan2(matrix.rows[0][2], matrix.rows[2][2]); }
inline Vec3 position_of(const SinewMatrix3x4 &matrix) { return {matrix.rows[0][3], matrix.rows[1][3], matrix.rows[2][3]}; }

inline SinewMatrix3x4 placed(Vec3 position, float yaw, Vec3 scale = {1, 1, 1}) {
    float sine = std::sin(yaw), cosine = std::cos(yaw);
    return {{{cosine * scale.x, 0, sine * scale.z, position.x},
             {0, scale.y, 0, position.y},
             {-sine * scale.x, 0, cosine * scale.z, position.z}}};
}

inline Vec3 operator*(const SinewMatrix3x4 &matrix, Vec3 point) {
    auto row = [&](const float (&items)[4]) { return items[0] * point.x + items[1] * point.y + items[2] * point.z + items[3]; };
    return {row(matrix.rows[0]), row(matrix.rows[1]), row(matrix.rows[2])};
}
