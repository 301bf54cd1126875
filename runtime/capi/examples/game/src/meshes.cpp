#include "meshes.hpp"

constexpr Vec3 CAPE_COLOUR{0.6f, 0.01f, 0.03f}, ENEMY_COLOUR{0.05f, 0.3f, 0.08f}, FLASH_COLOUR{1, 1, 0.7f};
constexpr std::size_t DEFORMED_STRIDE = 24, DEFORMED_NORMAL = 12;  // The defaults of SinewDeformDef.
constexpr GLint PALETTE_UNIT = 1;

Triangles::Triangles(const SinewPack *pack, sinew::MeshId mesh) {
    SinewMeshInfo info = must(sinew::info_of(pack, mesh));
    indices = gl::buffer(GL_ELEMENT_ARRAY_BUFFER, info.indices, info.index_count * sizeof *info.indices);
    primitives.resize(info.primitive_count);
    must(sinew::call(sinew_mesh_primitives, pack, mesh.index, primitives.data(), primitives.size()));
}

FighterMeshes::FighterMeshes(const Rig &rig) : vertex_array_(gl::vertex_array()), vertices_(gl::buffer(GL_ARRAY_BUFFER, nullptr, 0)) {
    for (sinew::MeshId mesh{0}; mesh.index < must(sinew::count_of<sinew::MeshId>(rig.pack)); mesh.index++) meshes_.emplace_back(rig.pack, mesh);
}

void FighterMeshes::upload(const Arena &arena) {
    gl::BindBuffer(GL_ARRAY_BUFFER, vertices_);
    gl::BufferData(GL_ARRAY_BUFFER, GLsizeiptr(arena.output.size()), arena.output.data(), GL_STREAM_DRAW);
}

void FighterMeshes::draw(const Arena &arena, GLuint program) const {
    gl::BindVertexArray(vertex_array_);
    gl::BindBuffer(GL_ARRAY_BUFFER, vertices_);
    gl::UniformMatrix3x4fv(gl::GetUniformLocation(program, "model"), 1, GL_FALSE, placed({}, 0).rows[0]);
    GLint colour = gl::GetUniformLocation(program, "base_colour");
    for (sinew::MeshId mesh{0}; mesh.index < meshes_.size(); mesh.index++) {
        draw_mesh(arena.fighters.hero, mesh, colour, CAPE_COLOUR, mesh == arena.rig.cape ? 1 : 0);
        if (mesh == arena.rig.cape) continue;
        for (const Enemy &enemy : arena.fighters.enemies) {
            draw_mesh(enemy, mesh, colour, enemy.frozen_ticks > 0 ? FLASH_COLOUR : ENEMY_COLOUR, 0.93f);
        }
    }
}

void FighterMeshes::draw_mesh(const Fighter &fighter, sinew::MeshId mesh, GLint colour, Vec3 tint, float tint_share) const {
    std::size_t offset = must(fighter.character.mesh_offset(mesh));
    gl::float_attribute(0, 3, DEFORMED_STRIDE, offset);
    gl::float_attribute(1, 3, DEFORMED_STRIDE, offset + DEFORMED_NORMAL);
    gl::BindBuffer(GL_ELEMENT_ARRAY_BUFFER, meshes_[mesh.index].indices);
    for (const SinewPrimitive &part : meshes_[mesh.index].primitives) {
        Vec3 shown = mix({part.base_color[0], part.base_color[1], part.base_color[2]}, tint, tint_share);
        gl::Uniform3f(colour, shown.x, shown.y, shown.z);
        gl::DrawElements(GL_TRIANGLES, GLsizei(part.index_count), GL_UNSIGNED_INT, gl::byte_offset(4 * std::size_t(part.first_index)));
    }
}

// The pack's arrays are uploaded as they are.
CrowdMesh::CrowdMesh(const Crowd &crowd) : vertex_array_(gl::vertex_array()), triangles_(crowd.body, {0}) {
    SinewMeshInfo mesh = must(sinew::info_of(crowd.body, sinew::MeshId{0}));
    if (mesh.influences_per_vertex != 4) throw std::runtime_error("the crowd's mesh isn't skinned with four joints a vertex");
    gl::buffer(GL_ARRAY_BUFFER, mesh.vertices, mesh.vertex_count * sizeof(SinewVertex));
    gl::float_attribute(0, 3, sizeof(SinewVertex), offsetof(SinewVertex, position));
    gl::float_attribute(1, 3, sizeof(SinewVertex), offsetof(SinewVertex, normal));
    gl::buffer(GL_ARRAY_BUFFER, mesh.influences, mesh.vertex_count * sizeof(SinewInfluences));
    gl::integer_attribute(2, 4, GL_UNSIGNED_SHORT, sizeof(SinewInfluences), offsetof(SinewInfluences, joints));
    gl::float_attribute(3, 4, sizeof(SinewInfluences), offsetof(SinewInfluences, weights));

    instances_ = gl::buffer(GL_ARRAY_BUFFER, nullptr, 0);
    gl::integer_attribute(4, 1, GL_INT, sizeof(Crowd::Instance), offsetof(Crowd::Instance, palette));
    for (GLuint row = 0; row < 3; row++) gl::float_attribute(5 + row, 4, sizeof(Crowd::Instance), 16 * row);
    for (GLuint location = 4; location < 8; location++) gl::VertexAttribDivisor(location, 1);

    GLint most_texels;
    gl::GetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most_texels);
    if (3 * crowd.palettes.size() > std::size_t(most_texels)) throw std::runtime_error("the crowd is too large for this GPU: try --crowd");
    palettes_ = gl::buffer(GL_TEXTURE_BUFFER, nullptr, 0);
    gl::GenTextures(1, &palette_texture_);
}

void CrowdMesh::draw(const Crowd &crowd, GLuint program) const {
    gl::BindVertexArray(vertex_array_);
    gl::BindBuffer(GL_ARRAY_BUFFER, instances_);
    gl::BufferData(GL_ARRAY_BUFFER, GLsizeiptr(crowd.on_screen.size() * sizeof(Crowd::Instance)), crowd.on_screen.data(), GL_STREAM_DRAW);
    gl::BindBuffer(GL_TEXTURE_BUFFER, palettes_);
    gl::BufferData(GL_TEXTURE_BUFFER, GLsizeiptr(crowd.palettes.size() * sizeof(SinewMatrix3x4)), crowd.palettes.data(), GL_STREAM_DRAW);
    gl::ActiveTexture(GL_TEXTURE0 + PALETTE_UNIT);
    gl::BindTexture(GL_TEXTURE_BUFFER, palette_texture_);
    gl::TexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, palettes_);
    gl::Uniform1i(gl::GetUniformLocation(program, "palettes"), PALETTE_UNIT);

    for (const SinewPrimitive &part : triangles_.primitives) {
        gl::Uniform3f(gl::GetUniformLocation(program, "base_colour"), part.base_color[0], part.base_color[1], part.base_color[2]);
        gl::DrawElementsInstanced(GL_TRIANGLES, GLsizei(part.index_count), GL_UNSIGNED_INT,
                                  gl::byte_offset(4 * std::size_t(part.first_index)), GLsizei(crowd.on_screen.size()));
    }
}
