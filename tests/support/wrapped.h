/* Defines what the linker's --wrap=name calls instead of `name`, and declares real_name(). */
#ifndef VTKP_TESTS_WRAPPED_H
#define VTKP_TESTS_WRAPPED_H

#define WRAPPED(type, name, parameters)                                                            \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                       \
    type wrapped_##name parameters

#endif
