#include "series/leftovers.h"

#include <stdlib.h>

#include "io/path.h"
#include "io/temporary.h"
#include "series/names.h"

struct sweep {
    const char *folder, *index; /* the index's name */
    int64_t first_step;
    const char *step; /* within a step's folder of pieces, its name; otherwise NULL */
    bool has_removed;
};

/* If the name starts like a step's, as in run_000012, returns what follows. */
static const char *after_step(const struct sweep *sweep, const char *name)
{
    enum { LEAST_DIGITS = 6 };
    size_t stem = vtkp_stem_length(sweep->index);
    if (strncmp(name, sweep->index, stem) != 0 || name[stem] != '_')
        return NULL;
    size_t digits = strspn(name + stem + 1, "0123456789");
    return digits >= LEAST_DIGITS ? name + stem + 1 + digits : NULL;
}

/* run.vtu.series and run.vtp.series may be open together, and each has steps of one extension. */
static bool may_be_step(const struct sweep *sweep, const char *extension, size_t length)
{
    const struct vtkp_word promised = vtkp_promised_extension(sweep->index);
    return promised.text ? vtkp_same_word(promised.text, promised.length, extension, length)
                         : vtkp_find_word(VTKP_XML_EXTENSIONS, extension, length) >= 0;
}

/* Their steps also share a folder. The name is one from vtkp_print_file_name(), after the stem and
 * its underscore, and so tells which kind of index lists it. */
static bool may_be_part(const struct sweep *sweep, const char *name, size_t length)
{
    char piece_index[sizeof "pvtu"];
    const size_t letters = strlen("vtu");
    if (length < letters)
        return false;
    (void)snprintf(piece_index, sizeof piece_index, "p%.3s", name + length - letters);
    const char *index = vtkp_starts_with(name, "block") ? "vtm"
                        : vtkp_starts_with(name, "box") ? "vthb"
                                                        : piece_index;
    return may_be_step(sweep, index, strlen(index));
}

static bool is_leftover(const struct sweep *sweep, const char *entry)
{
    size_t length;
    const char *name = vtkp_final_name(entry, &length);
    if (!name)
        return false;
    if (sweep->step) {
        const size_t stem = strlen(sweep->step);
        return vtkp_starts_with(name, sweep->step) && name[stem] == '_' &&
               may_be_part(sweep, name + stem + 1, length - stem - 1);
    }
    if (length == strlen(sweep->index) && memcmp(name, sweep->index, length) == 0)
        return true;
    const char *end = after_step(sweep, name);
    return end && *end == '.' && may_be_step(sweep, end + 1, (size_t)(name + length - end - 1));
}

static bool is_unfinished_folder(const struct sweep *sweep, const char *entry)
{
    const char *end = sweep->step ? NULL : after_step(sweep, entry);
    return end && !*end && strtoll(strrchr(entry, '_') + 1, NULL, 10) >= sweep->first_step;
}

static void visit(void *user, const char *entry)
{
    struct sweep *sweep = user;
    char path[VTKP_LONGEST_PATH], target[VTKP_LONGEST_PATH];
    if (snprintf(path, sizeof path, "%s/%s", sweep->folder, entry) >= (int)sizeof path)
        return;
    if (is_leftover(sweep, entry)) {
        vtkp_os_remove_file(path);
        sweep->has_removed = true;
    } else if (is_unfinished_folder(sweep, entry) && !vtkp_os_link_target(path, target)) {
        struct sweep pieces = { path, sweep->index, .step = entry };
        vtkp_os_list_folder(path, visit, &pieces);
        if (pieces.has_removed)
            vtkp_os_remove_empty_folder(path);
    }
}

void vtkp_clear_leftovers(const char *index, int64_t first_step)
{
    char folder[VTKP_LONGEST_PATH];
    struct sweep sweep = { vtkp_folder_of(index, folder), index + vtkp_folder_length(index),
                           .first_step = first_step };
    vtkp_os_list_folder(folder, visit, &sweep);
}
