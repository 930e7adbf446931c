/* vtkpress for C++17. The calls have the names and the meaning of those in vtkpress.h, and the same
 * rules for threads. docs/cpp.md is the guide.
 *
 * Ownership. The classes that own an object of C can be moved but not copied, and may be destroyed
 * in any order. Containers and pointers are borrowed. Callables, and containers that are given to
 * owned(), are kept for as long as a dataset or a background write needs them.
 *
 * Errors. A call that fails throws Error, or the exception that a callable has thrown within it,
 * and the object stays usable. A destructor cannot throw, so call Context::wait() or
 * Series::close() to learn how background writes have ended.
 *
 * HDF5 and MPI. A program that uses them also includes the C header of that add-on, before or after
 * this one. Their calls are templates here, so that the C functions are looked up only where they
 * are used. That is the only purpose of the parameter `class C`; leave it at its default.
 *
 * Include only this header. How the headers under cpp/ divide the work may change in any release,
 * and so may protected members and the names in the namespace `detail`. */
#ifndef VTKPRESS_VTKPRESS_HPP
#define VTKPRESS_VTKPRESS_HPP

#include <vtkpress/cpp/array.hpp>
#include <vtkpress/cpp/bytes.hpp>
#include <vtkpress/cpp/computed.hpp>
#include <vtkpress/cpp/context.hpp>
#include <vtkpress/cpp/dataset.hpp>
#include <vtkpress/cpp/elements.hpp>
#include <vtkpress/cpp/error.hpp>
#include <vtkpress/cpp/kinds.hpp>
#include <vtkpress/cpp/lazy_array.hpp>
#include <vtkpress/cpp/link.hpp>
#include <vtkpress/cpp/reader.hpp>
#include <vtkpress/cpp/section.hpp>
#include <vtkpress/cpp/series.hpp>
#include <vtkpress/cpp/stream.hpp>
#include <vtkpress/cpp/views.hpp>
#include <vtkpress/vtkpress.h>

namespace vtkpress
{

inline const char *version() noexcept
{
    return vtkp_version();
}

} // namespace vtkpress

#endif
