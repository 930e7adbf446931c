/* Compares what the library writes with the hashes that tests/pins/hashes records for each case.
 * The cases use only the public interface, so they hold whatever happens behind it.
 *
 * With VTKP_RECORD_PINS set in the environment, the tests rewrite those lists instead. */
#ifndef VTKP_TESTS_PINS_H
#define VTKP_TESTS_PINS_H

#include "harness.h"

struct hash {
    uint64_t size, value;
};

void hash_bytes(struct hash *hash, const void *bytes, size_t size);
void hash_number(struct hash *hash, int64_t number);
void hash_text(struct hash *hash, const char *text);

/* Hashes the names and bytes of the files that start with "out", and of those in such folders. It
 * then removes them. */
struct hash take_output(void);

/* Hashes what the context reports of its latest write, except for the times. */
struct hash hash_of_report(void);

/* Replaces the context by one with these options. Returns false, and says so, if they name a codec
 * whose library is missing or is not the version that the hashes were recorded with. */
bool start_case(const char *options);

/* A test opens one list, checks all of its cases, and closes it. Each case that differs is printed,
 * and closing then fails. It also fails if the list has a case that was not run. */
void open_pins(const char *list);
void check_pin(const char *subject, const char *options, struct hash hash);
void close_pins(void);

/* Checks the file's hash, and on the same line that of the context's report. */
void check_pin_and_report(const char *subject, const char *options, struct hash hash);

#endif
