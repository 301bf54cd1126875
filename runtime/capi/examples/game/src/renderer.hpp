// Draws a frame: a shadow map around the hero, and then the level, the fighters and the crowd.
#pragma once

#include "game.hpp"
#include "meshes.hpp"

class Renderer {
public:
    explicit Renderer(const Game &game);

    void draw(const Game &game, const Camera &camera, int width, int height);

private:
    void create_cube();
    void create_shadow_map();
    void draw_box(GLuint program, const Box &box, Vec3 colour, float yaw = 0) const;
    void draw_stairs(GLuint program, const Level &level) const;
    void draw_markers(const Arena &arena, const Camera &camera) const;

    GLuint solid_program_, crowd_program_, depth_program_;
    GLuint cube_ = 0, shadow_framebuffer_ = 0;
    FighterMeshes fighters_;
    CrowdMesh crowd_;
};
