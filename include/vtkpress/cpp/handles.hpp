/* What the classes that own an object of C have in common. */
#ifndef VTKPRESS_CPP_HANDLES_HPP
#define VTKPRESS_CPP_HANDLES_HPP

#include <vtkpress/cpp/error.hpp>

namespace vtkpress
{

namespace detail
{

template <class Pointer> const Pointer &unless_closed(const Pointer &pointer)
{
    if (!pointer)
        refuse("the object has been closed or moved from");
    return pointer;
}

template <class Pointer> auto &alive(const Pointer &pointer)
{
    return *unless_closed(pointer);
}

template <auto Destroy> struct Destroyer {
    template <class Handle> void operator()(Handle *handle) const noexcept
    {
        Destroy(handle);
    }
};

/* Gives the classes of this header what they need of each other, and users do not. */
struct Access {
    template <class Object> static decltype(auto) resources(const Object &object)
    {
        return object.resources();
    }

    template <class Object> static auto &is_ungrouped(Object &array)
    {
        return array.is_ungrouped_;
    }

    template <class Object> static const auto &session(const Object &context)
    {
        return unless_closed(context.session_);
    }
};

template <class Object> decltype(auto) resources_of(const Object &array_or_dataset)
{
    return Access::resources(array_or_dataset);
}

template <class Object> const auto &session_of(const Object &context)
{
    return Access::session(context);
}

} // namespace detail

} // namespace vtkpress

#endif
