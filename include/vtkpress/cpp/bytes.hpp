/* Owns memory that came from a context's allocator. */
#ifndef VTKPRESS_CPP_BYTES_HPP
#define VTKPRESS_CPP_BYTES_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <vtkpress/cpp/session.hpp>

namespace vtkpress
{

/* Bytes that the library has allocated, such as a file in memory. */
class Bytes
{
  public:
    const char *data() const noexcept
    {
        return static_cast<const char *>(bytes_.get());
    }

    size_t size() const noexcept
    {
        return bytes_ ? size_ : 0;
    }

    const char *begin() const noexcept
    {
        return data();
    }

    const char *end() const noexcept
    {
        return data() + size();
    }

  private:
    friend class Context;
    friend class LazyArray;

    class Free
    {
      public:
        explicit Free(std::shared_ptr<detail::Session> session) : session_(std::move(session))
        {
        }

        void operator()(void *bytes) const noexcept
        {
            vtkp_free(session_->handle(), bytes);
        }

      private:
        std::shared_ptr<detail::Session> session_;
    };

    Bytes(const std::shared_ptr<detail::Session> &session, void *bytes, int64_t size)
        : bytes_(bytes, Free(session)), size_(static_cast<size_t>(size))
    {
    }

    std::unique_ptr<void, Free> bytes_;
    size_t size_;
};

} // namespace vtkpress

#endif
