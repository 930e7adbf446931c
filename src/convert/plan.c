#include "convert/plan.h"

#include <stdlib.h>

#include "base/xml.h"
#include "convert/plan_report.h"

static struct vtkp_error *error_of(const struct vtkp_plan *plan)
{
    return &plan->survey->context->error;
}

static bool narrows(const struct vtkp_plan *plan)
{
    return vtkp_option(&plan->survey->context->options, VTKP_OPT_STORE) == VTKP_STORE_FLOAT32;
}

/* Moves what has been printed from the plan's text into the arena. */
static int move_text(struct vtkp_plan *plan, struct vtkp_arena *arena, const char **copy)
{
    *copy = plan->text.has_failed ? NULL : vtkp_arena_string(arena, vtkp_text_of(&plan->text));
    plan->text.size = 0;
    return *copy ? VTKP_OK : VTKP_OUT_OF_MEMORY(error_of(plan));
}

/* Tells the user of a file. The notice, if there is one, is in the plan's text. */
static int add_row(struct vtkp_plan *plan, const char *real, bool exists, const char **copy)
{
    VTKP_TRY(vtkp_buffer_status(&plan->text, error_of(plan)));
    const char *notice = plan->text.size > 0 ? vtkp_text_of(&plan->text) : NULL;
    plan->text.size = 0;
    return vtkp_report_output(plan->survey->context, real, exists, notice, copy);
}

static int skip(struct vtkp_plan *plan, const struct vtkp_original *original)
{
    return vtkp_report_skipped(plan->survey->context, original->name, original->fault);
}

/* Gives the entry of the path's location, whose value is the output there, or NULL. */
static int find_target(struct vtkp_plan *plan, const char *path, struct vtkp_map_entry **entry)
{
    struct vtkp_survey *survey = plan->survey;
    VTKP_TRY(vtkp_blame(error_of(plan), vtkp_locate(path, &survey->location, error_of(plan)), "%s",
                        path));
    *entry =
        vtkp_map_add_copy(&plan->locations, &survey->arena, 0, vtkp_text_of(&survey->location.key));
    return *entry ? VTKP_OK : VTKP_OUT_OF_MEMORY(error_of(plan));
}

/* Adds an output at the location that find_target() has just looked up. */
static int add_output(struct vtkp_plan *plan, struct vtkp_original *original, const char *path,
                      struct vtkp_map_entry *entry)
{
    const struct vtkp_location *location = &plan->survey->location;
    struct vtkp_error *error = error_of(plan);
    bool is_regular = location->exists && location->facts.kind == VTKP_REGULAR_FILE;
    int number = is_regular                            ? vtkp_os_check_writable(path)
                 : location->facts.kind == VTKP_FOLDER ? EISDIR
                                                       : 0;
    VTKP_TRY(vtkp_blame(error, vtkp_check_system(error, number, "replace the file"), "%s", path));
    struct vtkp_planned_file *output = vtkp_arena_take(&plan->survey->arena, sizeof *output);
    if (!output)
        return VTKP_OUT_OF_MEMORY(error);
    *output = (struct vtkp_planned_file){ original, path, .exists = is_regular,
                                          .number = vtkp_output_total(plan) };
    entry->value = original->output = output;
    vtkp_append(&plan->outputs, &output, sizeof(void *));
    VTKP_TRY(vtkp_buffer_status(&plan->outputs, error));
    return add_row(plan, vtkp_text_of(&location->real), location->exists, &output->real);
}

/* ---- In place ---- */

static int64_t *links_of_units(const struct vtkp_plan *plan)
{
    return (int64_t *)(void *)plan->units.bytes;
}

static int64_t first_unit_joined_to(const struct vtkp_plan *plan, int64_t unit)
{
    int64_t *links = links_of_units(plan);
    while (links[unit] != unit)
        unit = links[unit] = links[links[unit]];
    return unit;
}

static int add_unit(struct vtkp_plan *plan, int64_t *unit)
{
    *unit = (int64_t)(plan->units.size / sizeof *unit);
    vtkp_append(&plan->units, unit, sizeof *unit);
    return vtkp_buffer_status(&plan->units, error_of(plan));
}

static int refuse_in_place(const struct vtkp_plan *plan, const struct vtkp_original *original)
{
    return VTKP_REFUSE(error_of(plan),
                       "%s: only XML can be converted in place; give the output another name",
                       original->name);
}

/* A file that is already planned stays in its unit. When types change, two indexes that share a
 * piece must change with it, so their units become one. */
static int replace(struct vtkp_plan *plan, struct vtkp_original *original, int64_t unit)
{
    struct vtkp_map_entry *entry = NULL;
    if (!original->is_xml)
        return refuse_in_place(plan, original);
    if (!original->output) {
        VTKP_TRY(find_target(plan, original->name, &entry));
        original->output = entry->value;
    }
    if (original->output) {
        int64_t a = first_unit_joined_to(plan, unit),
                b = first_unit_joined_to(plan, original->output->unit);
        if (narrows(plan))
            links_of_units(plan)[VTKP_MAX(a, b)] = VTKP_MIN(a, b);
        return VTKP_OK;
    }
    if (original->detour)
        vtkp_print(&plan->text, "it %s, and is converted in place too", original->detour);
    VTKP_TRY(add_output(plan, original, original->name, entry));
    original->output->unit = unit;
    original->output->is_withdrawn = original->declares_float64;
    return VTKP_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int plan_in_place(struct vtkp_plan *plan, struct vtkp_original *original)
{
    if (original->is_planned)
        return VTKP_OK;
    original->is_planned = true;
    if (original->fault)
        return skip(plan, original);
    if (original->is_unfinished && !narrows(plan))
        return VTKP_FAIL(error_of(plan), VTKP_ERROR_DATA, "%s: " VTKP_UNFINISHED_MESSAGE,
                         original->name);
    int64_t unit = 0;
    if (original->form <= VTKP_PARALLEL)
        VTKP_TRY(add_unit(plan, &unit));
    for (int64_t i = 0; original->parts && i < original->part_count; i++) {
        struct vtkp_original *part = original->parts[i];
        if (part)
            VTKP_TRY(original->form == VTKP_PARALLEL ? replace(plan, part, unit)
                                                     : plan_in_place(plan, part));
    }
    /* An index changes only if the types that it declares may. */
    bool changes =
        original->form == VTKP_SERIAL || (original->form == VTKP_PARALLEL && narrows(plan));
    return changes ? replace(plan, original, unit) : VTKP_OK;
}

/* ---- To a new name ---- */

/* Prints the relative path from the folder of an index to a planned file. */
static int print_relative_path(struct vtkp_plan *plan, const char *index,
                               const struct vtkp_planned_file *output)
{
    size_t base = vtkp_folder_length(index);
    if (strncmp(index, output->path, base) == 0) {
        vtkp_print(&plan->text, "%s", output->path + base);
        return VTKP_OK;
    }
    /* ".." leads elsewhere if a folder is a symbolic link, so the real paths are compared. */
    char folder[VTKP_LONGEST_PATH];
    struct vtkp_location *location = &plan->survey->location;
    (void)snprintf(folder, sizeof folder, "%.*s", (int)base - 1, index);
    VTKP_TRY(vtkp_locate(folder, location, error_of(plan)));
    vtkp_print(&location->real, "/");
    VTKP_TRY(vtkp_buffer_status(&location->real, error_of(plan)));
    const char *from = vtkp_text_of(&location->real), *to = output->real;
    size_t shared = 0;
    for (size_t at = 0; from[at] && to[at]; at++)
        if (vtkp_is_slash(from[at]) && vtkp_is_slash(to[at]))
            shared = at + 1;
        else if (from[at] != to[at])
            break;
    for (const char *at = from + shared; *at; at++)
        vtkp_print(&plan->text, "%s", vtkp_is_slash(*at) ? "../" : "");
    for (const char *at = to + shared; *at; at++)
        vtkp_print(&plan->text, "%c", vtkp_is_slash(*at) ? '/' : *at);
    return VTKP_OK;
}

static int plan_copy(struct vtkp_plan *plan, struct vtkp_original *original, const char *path,
                     bool is_linked);

/* For out/run.pvd, the folder is out/run, and part 3 becomes out/run/run_3.vtu. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int plan_part(struct vtkp_plan *plan, struct vtkp_planned_file *index, int64_t number,
                     bool is_linked)
{
    struct vtkp_original *part = index->original->parts[number];
    struct vtkp_arena *arena = &plan->survey->arena;
    part = part->first_link ? part->first_link : part;
    if (part->fault) {
        bool was_told = part->is_planned;
        part->is_planned = true;
        return was_told ? VTKP_OK : skip(plan, part);
    }
    const char *name = index->path + vtkp_folder_length(index->path), *path;
    int stem = (int)(vtkp_extension(name) - name) - 1;
    if (!*vtkp_extension(name) || stem < 1)
        return VTKP_REFUSE(error_of(plan),
                           "%s: an index needs a name and an extension, as its parts go into a "
                           "folder of that name",
                           index->path);
    if (vtkp_is_json_series(index->original->form, index->path)) {
        /* ParaView picks its reader by the extension before .series. */
        const int length = (int)strlen(part->extension);
        if (stem < length + 2 || name[stem - length - 1] != '.' ||
            strncmp(name + stem - length, part->extension, (size_t)length) != 0)
            return VTKP_REFUSE(error_of(plan),
                               "%s: the name must end in .%s.series for %s, or ParaView picks the "
                               "wrong reader",
                               index->path, part->extension, part->name);
        stem -= length + 1;
    }
    if (!part->output && !index->folder) {
        vtkp_print(&plan->text, "%.*s", (int)(name - index->path) + stem, index->path);
        VTKP_TRY(move_text(plan, arena, &index->folder));
    }
    if (!part->output) {
        char target[VTKP_LONGEST_PATH];
        vtkp_print(&plan->text, "%s/%.*s_%" PRId64 ".%s", index->folder, stem, name, number,
                   part->extension);
        VTKP_TRY(move_text(plan, arena, &path));
        VTKP_TRY(plan_copy(plan, part, path,
                           is_linked || vtkp_os_link_target(index->folder, target) ||
                               vtkp_os_link_target(path, target)));
    }
    VTKP_TRY(print_relative_path(plan, index->path, part->output));
    VTKP_TRY(move_text(plan, arena, &index->part_paths[number]));
    return vtkp_check_name(index->part_paths[number], "the name of the index", error_of(plan));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int plan_copy(struct vtkp_plan *plan, struct vtkp_original *original, const char *path,
                     bool is_linked)
{
    struct vtkp_survey *survey = plan->survey;
    struct vtkp_error *error = error_of(plan);
    if (original->is_unfinished)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "%s: " VTKP_UNFINISHED_MESSAGE, original->name);
    struct vtkp_map_entry *entry;
    VTKP_TRY(find_target(plan, path, &entry));
    if (vtkp_is_original(survey, &survey->location))
        return VTKP_REFUSE(error, "%s: it is one of the files being converted; choose another name",
                           path);
    if (entry->value)
        return VTKP_REFUSE(error, "%s: it is the same file as %s; choose another name", path,
                           ((const struct vtkp_planned_file *)entry->value)->path);
    if (is_linked && survey->location.exists)
        vtkp_print(&plan->text, "it is replaced, as %s leads to it by a symbolic link", path);
    VTKP_TRY(add_output(plan, original, path, entry));
    if (original->form == VTKP_SERIAL)
        return VTKP_OK;
    struct vtkp_planned_file *index = original->output;
    index->part_paths =
        vtkp_arena_take(&survey->arena, (size_t)original->part_count * sizeof(void *));
    if (!index->part_paths)
        return VTKP_OUT_OF_MEMORY(error);
    for (int64_t i = 0; i < original->part_count; i++)
        if (original->parts[i])
            VTKP_TRY(plan_part(plan, index, i, is_linked));
    return VTKP_OK;
}

/* Older indexes may stay readable only if nothing that they could list is replaced. */
static void withdraw_older_indexes(const struct vtkp_plan *plan)
{
    bool replaces_parts = false;
    for (int64_t i = 1; i < vtkp_output_total(plan); i++)
        replaces_parts |= vtkp_output_at(plan, i)->exists;
    for (int64_t i = 0; replaces_parts && i < vtkp_output_total(plan); i++) {
        struct vtkp_planned_file *output = vtkp_output_at(plan, i);
        output->is_withdrawn = output->exists && output->original->form != VTKP_SERIAL;
    }
}

static int compare_outputs(const void *first, const void *second)
{
    const struct vtkp_planned_file *a = *(struct vtkp_planned_file *const *)first,
                                   *b = *(struct vtkp_planned_file *const *)second;
    if (a->unit != b->unit)
        return a->unit < b->unit ? -1 : 1;
    if (a->original->form != b->original->form)
        return a->original->form < b->original->form ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

int vtkp_make_plan(struct vtkp_plan *plan, const char *out)
{
    struct vtkp_original *top = plan->survey->top;
    VTKP_TRY(plan->is_in_place ? plan_in_place(plan, top) : plan_copy(plan, top, out, false));
    if (!plan->is_in_place)
        withdraw_older_indexes(plan);
    for (int64_t i = 0; plan->is_in_place && i < vtkp_output_total(plan); i++)
        vtkp_output_at(plan, i)->unit = first_unit_joined_to(plan, vtkp_output_at(plan, i)->unit);
    if (vtkp_output_total(plan) > 0)
        qsort(plan->outputs.bytes, (size_t)vtkp_output_total(plan), sizeof(void *),
              compare_outputs);
    return VTKP_OK;
}
