// A pack's meshes on the GPU.
#pragma once

#include "arena.hpp"
#include "crowd.hpp"
#include "gl.hpp"

// The triangles of one mesh, by material.
struct Triangles {
    GLuint indices;
    std::vector<SinewPrimitive> primitives;

    // A vertex array must be bound.
    Triangles(const SinewPack *pack, sinew::MeshId mesh);
};

// Draws the vertices that Sinew deforms on the CPU, which is how morph targets and the cape come for free.
class FighterMeshes {
public:
    explicit FighterMeshes(const Rig &rig);

    void upload(const Arena &arena);
    void draw(const Arena &arena, GLuint program) const;

private:
    void draw_mesh(const Fighter &fighter, sinew::MeshId mesh, GLint colour, Vec3 tint, float tint_share) const;

    GLuint vertex_array_, vertices_;
    std::vector<Triangles> meshes_;
};

// Skins the crowd on the GPU, with one instanced draw for each material.
class CrowdMesh {
public:
    explicit CrowdMesh(const Crowd &crowd);

    void draw(const Crowd &crowd, GLuint program) const;

private:
    GLuint vertex_array_;
    Triangles triangles_;
    GLuint instances_, palettes_, palette_texture_;
};
