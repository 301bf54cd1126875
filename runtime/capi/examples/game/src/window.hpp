// An SDL window with an OpenGL 3.3 context.
#pragma once

#include <SDL.h>

class Window {
public:
    Window(int width, int height);
    Window(const Window &) = delete;
    ~Window() { SDL_Quit(); }

    SDL_Point size() const;
    void set_title(const char *title) { SDL_SetWindowTitle(window_, title); }
    void show_frame() { SDL_GL_SwapWindow(window_); }
    // Of the frame that has been drawn and not yet shown, as a BMP file.
    void save_screenshot(const char *path) const;

private:
    SDL_Window *window_ = nullptr;
};
