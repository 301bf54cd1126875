#include "gl.hpp"

#include <SDL.h>

#include <stdexcept>
#include <string>

namespace gl {

void load() {
#define LOAD(name)                                                            \
    name = reinterpret_cast<decltype(name)>(SDL_GL_GetProcAddress("gl" #name)); \
    if (!name) throw std::runtime_error("the OpenGL driver lacks gl" #name);
    GL_FUNCTIONS(LOAD)
#undef LOAD
}

GLuint link(const char *vertex_shader, const char *fragment_shader) {
    GLuint program = CreateProgram();
    GLint worked;
    char log[2048] = "";
    for (GLenum kind : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
        GLuint shader = CreateShader(kind);
        ShaderSource(shader, 1, kind == GL_VERTEX_SHADER ? &vertex_shader : &fragment_shader, nullptr);
        CompileShader(shader);
        GetShaderiv(shader, GL_COMPILE_STATUS, &worked);
        GetShaderInfoLog(shader, sizeof log, nullptr, log);
        if (!worked) throw std::runtime_error(std::string("a shader doesn't compile: ") + log);
        AttachShader(program, shader);
    }
    LinkProgram(program);
    GetProgramiv(program, GL_LINK_STATUS, &worked);
    GetProgramInfoLog(program, sizeof log, nullptr, log);
    if (!worked) throw std::runtime_error(std::string("the shaders don't link: ") + log);
    return program;
}

GLuint buffer(GLenum target, const void *data, std::size_t size) {
    GLuint made;
    GenBuffers(1, &made);
    BindBuffer(target, made);
    BufferData(target, GLsizeiptr(size), data, GL_STATIC_DRAW);
    return made;
}

GLuint vertex_array() {
    GLuint made;
    GenVertexArrays(1, &made);
    BindVertexArray(made);
    return made;
}

void float_attribute(GLuint location, GLint count, std::size_t stride, std::size_t offset) {
    EnableVertexAttribArray(location);
    VertexAttribPointer(location, count, GL_FLOAT, GL_FALSE, GLsizei(stride), byte_offset(offset));
}

void integer_attribute(GLuint location, GLint count, GLenum type, std::size_t stride, std::size_t offset) {
    EnableVertexAttribArray(location);
    VertexAttribIPointer(location, count, type, GLsizei(stride), byte_offset(offset));
}

}  // namespace gl
