#include "window.hpp"

#include <stdexcept>
#include <string>

#include "gl.hpp"

Window::Window(int width, int height) {
    auto failure = [] { return std::runtime_error(std::string("can't open a window with OpenGL 3.3: ") + SDL_GetError()); };
    if (SDL_Init(SDL_INIT_VIDEO) != 0) throw failure();
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    window_ = SDL_CreateWindow("Sinew", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                               SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    if (!window_ || !SDL_GL_CreateContext(window_)) throw failure();
    SDL_GL_SetSwapInterval(1);
    SDL_StopTextInput();
    gl::load();
}

SDL_Point Window::size() const {
    SDL_Point pixels;
    SDL_GL_GetDrawableSize(window_, &pixels.x, &pixels.y);
    return pixels;
}

void Window::save_screenshot(const char *path) const {
    auto [width, height] = size();
    SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_RGB24);
    // OpenGL counts rows from the bottom.
    for (int row = 0; picture && row < height; row++) {
        gl::ReadPixels(0, height - 1 - row, width, 1, GL_RGB, GL_UNSIGNED_BYTE, static_cast<char *>(picture->pixels) + row * picture->pitch);
    }
    bool is_saved = picture && SDL_SaveBMP(picture, path) == 0;
    SDL_FreeSurface(picture);
    if (!is_saved) throw std::runtime_error(std::string(path) + ": can't save the screenshot: " + SDL_GetError());
}
