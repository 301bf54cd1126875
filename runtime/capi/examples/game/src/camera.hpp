// A camera that follows the hero, and the sun's view for the shadows.
#pragma once

#include "maths.hpp"

using Mat4 = std::array<float, 16>;  // Row after row.

// Where something looks from, and its axes.
struct View {
    Vec3 eye, forward, right, up;

    View(Vec3 from, Vec3 toward)
        : eye(from), forward(normalized(toward - from)), right(normalized(cross(forward, UP))), up(cross(right, forward)) {}

    // Clip space, from how much each of its coordinates takes of the distance along the view's axes.
    Mat4 projection(float scale_x, float scale_y, float scale_z, float shift_z, bool has_perspective) const {
        const Vec3 axes[] = {right * scale_x, up * scale_y, forward * scale_z, has_perspective ? forward : Vec3{}};
        const float shifts[] = {0, 0, shift_z, has_perspective ? 0.0f : 1.0f};
        Mat4 matrix;
        for (std::size_t row = 0; row < 4; row++) {
            const float items[] = {axes[row].x, axes[row].y, axes[row].z, shifts[row] - dot(axes[row], eye)};
            std::copy_n(items, 4, &matrix[4 * row]);
        }
        return matrix;
    }
};

struct Camera {
    static constexpr float HALF_HEIGHT = 0.45f;  // Of the picture, at a distance of 1.
    Vec3 focus;
    float size;  // The character's height.
    float yaw = 0, pitch = 0.25f;
    float distance = 2.6f;  // In heights of the character.
    float aspect = 16.0f / 9;

    Camera(Vec3 hero, float height) : focus(hero + UP * (0.7f * height)), size(height) {}

    void follow(Vec3 hero) { focus = mix(focus, hero + UP * (0.7f * size), 0.12f); }

    View view() const { return {focus + (UP * std::sin(pitch) - direction_of(yaw) * std::cos(pitch)) * (distance * size), focus}; }

    Mat4 view_projection() const {
        float nearest = 0.1f * size, furthest = 400 * size, depth = furthest - nearest;
        return view().projection(1 / (HALF_HEIGHT * aspect), 1 / HALF_HEIGHT, (furthest + nearest) / depth,
                                 -2 * furthest * nearest / depth, true);
    }

    // Whether any of a sphere may be in the picture. `from` is this camera's view.
    bool sees(const View &from, Vec3 centre, float radius) const {
        Vec3 offset = centre - from.eye;
        float half_height = HALF_HEIGHT * (dot(offset, from.forward) + radius);
        return std::abs(dot(offset, from.up)) < half_height + radius && std::abs(dot(offset, from.right)) < half_height * aspect + radius;
    }
};
