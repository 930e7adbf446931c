/* What the tests of the C++ header share. CMocka would jump over destructors. */
#ifndef VTKP_TESTS_CHECKS_HPP
#define VTKP_TESTS_CHECKS_HPP

#include <cstdio>
#include <cstdlib>
#include <vtkpress/vtkpress.hpp>

inline void check(bool holds, const std::string &what, int line)
{
    if (holds)
        return;
    (void)std::fprintf(stderr, "line %d: %s\n", line, what.c_str());
    std::abort();
}

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

/* `words` must be part of the message. */
#define CHECK_FAILS(expected, words, ...)                                                          \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        check(false, "nothing is thrown", __LINE__);                                               \
    } catch (const vtkpress::Error &error) {                                                       \
        check(error.status() == expected && std::strstr(error.what(), words) != nullptr,           \
              std::to_string(error.status()) + ": " + error.what(), __LINE__);                     \
    }

#define CHECK_REFUSED(words, ...) CHECK_FAILS(VTKP_ERROR_ARGUMENT, words, __VA_ARGS__)

/* A user's exception. It is no std::exception, so only the object itself can carry its number. */
struct Mishap {
    int number;
};

[[noreturn]] inline void stumble(int number)
{
    throw Mishap{ number };
}

#define CHECK_MISHAP(expected, ...)                                                                \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        check(false, "nothing is thrown", __LINE__);                                               \
    } catch (const Mishap &mishap) {                                                               \
        check(mishap.number == expected, "mishap " + std::to_string(mishap.number), __LINE__);     \
    }

/* The numbers from `first` on. */
template <class T> std::vector<T> counting(size_t count, int first = 0)
{
    std::vector<T> values(count);
    for (T &value : values)
        value = static_cast<T>(first++);
    return values;
}

inline int run_tests(std::initializer_list<void (*)()> tests) noexcept
{
    for (const auto test : tests)
        test();
    return 0;
}

#endif
