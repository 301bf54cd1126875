// All of the engine's memory: one block that is handed out in order and freed at once.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

class Arena {
public:
    explicit Arena(std::size_t size) : block_(new std::byte[size]), next_(block_.get()), left_(size) {}

    void *allocate(std::size_t size, std::size_t alignment) noexcept {
        void *memory = std::align(alignment, size, next_, left_);
        if (!memory) return nullptr;
        next_ = static_cast<std::byte *>(memory) + size;
        left_ -= size;
        return memory;
    }

    template <class T>
    T *array(std::size_t count) {
        T *items = static_cast<T *>(allocate(count * sizeof(T), 64));
        if (!items) throw std::bad_alloc();
        std::uninitialized_value_construct_n(items, count);
        return items;
    }

private:
    std::unique_ptr<std::byte[]> block_;
    void *next_;
    std::size_t left_;
};
