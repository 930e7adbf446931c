/* Allocator hooks that count what the library holds, and can fail. */
#ifndef VTKP_TESTS_LEDGER_H
#define VTKP_TESTS_LEDGER_H

#include <vtkpress/vtkpress.h>

extern struct ledger {
    _Atomic int64_t held, most_held;
    _Atomic int64_t calls_left; /* the allocation fails when this reaches 0 */
} ledger;

int create_counted_context(vtkp_context **counted);

#endif
