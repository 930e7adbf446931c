/* The exception that a call throws when it fails. */
#ifndef VTKPRESS_CPP_ERROR_HPP
#define VTKPRESS_CPP_ERROR_HPP

#include <stdexcept>
#include <string>

#include <vtkpress/vtkpress.h>

namespace vtkpress
{

class Error : public std::runtime_error
{
  public:
    Error(vtkp_status status, const std::string &message) : runtime_error(message), status_(status)
    {
    }

    vtkp_status status() const noexcept
    {
        return status_;
    }

  private:
    vtkp_status status_;
};

namespace detail
{

[[noreturn]] inline void refuse(const std::string &message)
{
    throw Error(VTKP_ERROR_ARGUMENT, message);
}

} // namespace detail

} // namespace vtkpress

#endif
