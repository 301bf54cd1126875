#include "renderer.hpp"

#include "shaders.hpp"

namespace {

constexpr GLsizei SHADOW_MAP_SIZE = 1536;
constexpr float SHADOW_REACH = 4.5f;  // From the hero, in heights of the character.
constexpr Vec3 TO_SUN{0.5f, 0.75f, -0.433f};
constexpr Vec3 SKY{0.7f, 0.8f, 0.9f}, GROUND{0.36f, 0.34f, 0.29f}, STONE{0.5f, 0.47f, 0.44f}, MARKER{1, 0.75f, 0};

void set(GLuint program, const char *name, Vec3 value) { gl::Uniform3f(gl::GetUniformLocation(program, name), value.x, value.y, value.z); }
void set(GLuint program, const char *name, float value) { gl::Uniform1f(gl::GetUniformLocation(program, name), value); }
void set(GLuint program, const char *name, const Mat4 &value) {
    gl::UniformMatrix4fv(gl::GetUniformLocation(program, name), 1, GL_TRUE, value.data());
}

void use_lit(GLuint program, const Camera &camera, const Mat4 &sun) {
    gl::UseProgram(program);
    set(program, "view_projection", camera.view_projection());
    set(program, "sun_view_projection", sun);
    set(program, "eye", camera.view().eye);
    set(program, "to_sun", TO_SUN);
    set(program, "sky", SKY);
    set(program, "size", camera.size);
}

}  // namespace

Renderer::Renderer(const Game &game)
    : solid_program_(gl::link(SOLID_VERTEX_SHADER, LIT_FRAGMENT_SHADER)),
      crowd_program_(gl::link(CROWD_VERTEX_SHADER, LIT_FRAGMENT_SHADER)),
      depth_program_(gl::link(SOLID_VERTEX_SHADER, DEPTH_FRAGMENT_SHADER)),
      fighters_(game.arena.rig),
      crowd_(game.crowd) {
    create_cube();
    create_shadow_map();
    gl::Enable(GL_DEPTH_TEST);
    gl::ClearColor(SKY.x, SKY.y, SKY.z, 1);
}

void Renderer::create_cube() {
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const float corners[][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    std::vector<Vec3> positions_and_normals;
    for (int face = 0; face < 6; face++) {
        Vec3 normal = axes[face % 3] * (face < 3 ? 1 : -1);
        for (auto [across, along] : corners) {
            positions_and_normals.push_back(normal + axes[(face + 1) % 3] * across + axes[(face + 2) % 3] * along);
            positions_and_normals.push_back(normal);
        }
    }
    cube_ = gl::vertex_array();
    gl::buffer(GL_ARRAY_BUFFER, positions_and_normals.data(), positions_and_normals.size() * sizeof(Vec3));
    gl::float_attribute(0, 3, 2 * sizeof(Vec3), 0);
    gl::float_attribute(1, 3, 2 * sizeof(Vec3), sizeof(Vec3));
}

// It stays bound to the first texture unit.
void Renderer::create_shadow_map() {
    GLuint texture;
    gl::GenTextures(1, &texture);
    gl::BindTexture(GL_TEXTURE_2D, texture);
    gl::TexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SHADOW_MAP_SIZE, SHADOW_MAP_SIZE, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    gl::TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl::TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl::GenFramebuffers(1, &shadow_framebuffer_);
    gl::BindFramebuffer(GL_DRAW_FRAMEBUFFER, shadow_framebuffer_);
    gl::FramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
    gl::DrawBuffer(GL_NONE);
}

void Renderer::draw(const Game &game, const Camera &camera, int width, int height) {
    const Arena &arena = game.arena;
    fighters_.upload(arena);
    float scale = 1 / (SHADOW_REACH * camera.size);
    Mat4 sun = View(camera.focus, camera.focus - TO_SUN).projection(scale, scale, scale / 2, 0, false);
    gl::BindFramebuffer(GL_DRAW_FRAMEBUFFER, shadow_framebuffer_);
    gl::Viewport(0, 0, SHADOW_MAP_SIZE, SHADOW_MAP_SIZE);
    gl::Clear(GL_DEPTH_BUFFER_BIT);
    gl::UseProgram(depth_program_);
    set(depth_program_, "view_projection", sun);
    draw_stairs(depth_program_, arena.level);
    fighters_.draw(arena, depth_program_);

    gl::BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    gl::Viewport(0, 0, width, height);
    gl::Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    use_lit(solid_program_, camera, sun);
    set(solid_program_, "tiles", 0.0f);
    fighters_.draw(arena, solid_program_);
    draw_markers(arena, camera);
    draw_stairs(solid_program_, arena.level);
    set(solid_program_, "tiles", 0.12f);
    draw_box(solid_program_, {UP * -camera.size, Vec3{200, 1, 200} * camera.size}, GROUND);

    use_lit(crowd_program_, camera, sun);
    gl::Enable(GL_CULL_FACE);
    crowd_.draw(game.crowd, crowd_program_);
    gl::Disable(GL_CULL_FACE);
    if (GLenum error = gl::GetError()) throw std::runtime_error("OpenGL gave the error " + std::to_string(error));
}

void Renderer::draw_box(GLuint program, const Box &box, Vec3 colour, float yaw) const {
    gl::BindVertexArray(cube_);
    gl::UniformMatrix3x4fv(gl::GetUniformLocation(program, "model"), 1, GL_FALSE, placed(box.centre, yaw, box.half_size).rows[0]);
    set(program, "base_colour", colour);
    gl::DrawArrays(GL_TRIANGLES, 0, 36);
}

void Renderer::draw_stairs(GLuint program, const Level &level) const {
    for (int index = Level::STEPS - 1; index >= 0; index--) draw_box(program, level.step(index), STONE * (index % 2 == 0 ? 0.88f : 1));
}

// The hit box while it is open or has just struck, and each enemy's health.
void Renderer::draw_markers(const Arena &arena, const Camera &camera) const {
    const Hero &hero = arena.fighters.hero;
    if (hero.damage > 0 || hero.frozen_ticks > 0) {
        draw_box(solid_program_, {hero.hit_box, Vec3{0.6f, 0.6f, 0.6f} * Hero::hit_box_radius(arena.rig)}, MARKER);
    }
    for (const Enemy &enemy : arena.fighters.enemies) {
        for (float pip = 0; pip < enemy.health; pip++) {
            Vec3 offset = (UP * 1.12f + camera.view().right * (0.06f * (pip - 1))) * camera.size;
            draw_box(solid_program_, {enemy.position() + offset, Vec3{0.024f, 0.01f, 0.01f} * camera.size}, MARKER, camera.yaw);
        }
    }
}
