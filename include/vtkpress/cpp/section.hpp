/* Sections, for programs that write their own XML. */
#ifndef VTKPRESS_CPP_SECTION_HPP
#define VTKPRESS_CPP_SECTION_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <vtkpress/cpp/context.hpp>

namespace vtkpress
{

/* The appended data of a file whose XML the program prints itself. */
class Section
{
  public:
    explicit Section(Context &context) : session_(detail::session_of(context))
    {
        vtkp_section *made = nullptr;
        context.check(vtkp_section_create(context.handle(), &made));
        section_.reset(made);
    }

    vtkp_section *handle() const
    {
        return detail::unless_closed(section_).get();
    }

    std::string attributes() const
    {
        return detail::text_or_empty(vtkp_section_attributes(handle()));
    }

    /* Arrays are numbered from 0. */
    void add(const Array &array, vtkp_store store = VTKP_STORE_NATIVE)
    {
        detail::add_all(arrays_, detail::resources_of(array));
        check(vtkp_section_add(handle(), array.handle(), store));
    }

    void compress()
    {
        check(vtkp_section_compress(handle()));
    }

    int64_t offset(detail::Integer index)
    {
        const int64_t found = vtkp_section_offset(handle(), index);
        check(found < 0 ? VTKP_ERROR_ARGUMENT : VTKP_OK);
        return found;
    }

    void reserve(detail::Integer index, detail::Integer position)
    {
        check(vtkp_section_reserve(handle(), index, position));
    }

    /* This is vtkp_section_emit(), under another name because Qt defines `emit` as a macro. The
     * sinks are as for Context::write_callback(). */
    template <class Write, class WriteAt = std::nullptr_t>
    void emit_appended(detail::Integer position, Write write, WriteAt write_at = nullptr)
    {
        const detail::Sinks<Write, WriteAt> sinks(std::move(write), std::move(write_at));
        check(vtkp_section_emit(handle(), position, sinks.write(), sinks.write_at(), sinks.user()),
              sinks.resources());
    }

    template <class Write>
    void emit_inline(const Array &array, Write write, vtkp_store store = VTKP_STORE_NATIVE)
    {
        const detail::Sinks<Write, std::nullptr_t> sinks(std::move(write), nullptr);
        detail::Resources used = sinks.resources();
        detail::add_all(used, detail::resources_of(array));
        check(
            vtkp_section_emit_inline(handle(), array.handle(), store, sinks.write(), sinks.user()),
            used);
    }

  private:
    void check(int status, detail::Resources used = {}) const
    {
        if (status == VTKP_OK)
            return;
        detail::add_all(used, arrays_);
        session_->check(status, used);
    }

    std::shared_ptr<detail::Session> session_;
    detail::Resources arrays_;
    std::unique_ptr<vtkp_section, detail::Destroyer<vtkp_section_destroy>> section_;
};

} // namespace vtkpress

#endif
