// The OpenGL 3.3 functions in use, as gl::Name. SDL finds them, so nothing else is linked.
// Objects are never deleted: they last as long as the window's context.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <SDL_opengl.h>

#include <cstddef>

#define GL_FUNCTIONS(F)                                                                                                       \
    F(ActiveTexture) F(AttachShader) F(BindBuffer) F(BindFramebuffer) F(BindTexture) F(BindVertexArray) F(BufferData) F(Clear) \
    F(ClearColor) F(CompileShader) F(CreateProgram) F(CreateShader) F(Disable) F(DrawArrays) F(DrawBuffer) F(DrawElements)    \
    F(DrawElementsInstanced) F(Enable) F(EnableVertexAttribArray) F(FramebufferTexture2D) F(GenBuffers) F(GenFramebuffers)    \
    F(GenTextures) F(GenVertexArrays) F(GetError) F(GetIntegerv) F(GetProgramInfoLog) F(GetProgramiv) F(GetShaderInfoLog)     \
    F(GetShaderiv) F(GetUniformLocation) F(LinkProgram) F(ReadPixels) F(ShaderSource) F(TexBuffer) F(TexImage2D)              \
    F(TexParameteri) F(Uniform1f) F(Uniform1i) F(Uniform3f) F(UniformMatrix3x4fv) F(UniformMatrix4fv) F(UseProgram)           \
    F(VertexAttribDivisor) F(VertexAttribIPointer) F(VertexAttribPointer) F(Viewport)

namespace gl {

#define DECLARE(name) inline decltype(&::gl##name) name;
GL_FUNCTIONS(DECLARE)
#undef DECLARE

void load();
GLuint link(const char *vertex_shader, const char *fragment_shader);
// Makes a buffer, which stays bound to `target`.
GLuint buffer(GLenum target, const void *data, std::size_t size);
// Makes a vertex array, which stays bound.
GLuint vertex_array();
// These read the bound array buffer.
void float_attribute(GLuint location, GLint count, std::size_t stride, std::size_t offset);
void integer_attribute(GLuint location, GLint count, GLenum type, std::size_t stride, std::size_t offset);

inline const void *byte_offset(std::size_t offset) { return reinterpret_cast<const void *>(offset); }

}  // namespace gl
