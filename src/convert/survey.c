#include "convert/survey.h"

#include <stdio.h>

#include "convert/draft.h"
#include "convert/items.h"
#include "read/assemble.h"
#include "read/series/file.h"

/* The map has each file by its location, each index also by its location and base, and each serial
 * file with hard links by its inode. */
enum { BY_LOCATION, BY_BASE, BY_INODE };

/* Copying even the smallest array takes as long as expanding this many bytes. */
enum { PRICE_OF_UNSEEN_ARRAY = 16 << 10 };

static int count_array(void *count, const void *handle VTKP_UNUSED)
{
    ++*(int64_t *)count;
    return VTKP_OK;
}

static int64_t count_declared(const struct vtkp_part *part)
{
    int64_t count = 0;
    for (const struct vtkp_map_entry *at = part->arrays.first; at; at = at->next)
        count++;
    return count;
}

/* A conversion also copies the arrays that no reader sees, such as those that repeat a name. They
 * are beyond the reach of the reader's limit on arrays. */
static int pay_for_copying(struct vtkp_survey *survey, const vtkp_reader *reader)
{
    const struct vtkp_call call = vtkp_call_of(survey->context);
    const struct vtkp_input_file *file = reader->file;
    VTKP_TRY(vtkp_pay_for_file(&call, &survey->budget, file));
    int64_t unseen = -count_declared(&file->whole);
    VTKP_TRY(file->backend->visit_arrays(file, count_array, &unseen));
    for (int64_t i = 0; i < reader->part_count; i++)
        unseen -= count_declared(reader->parts + i);
    int status =
        vtkp_spend(&survey->budget, VTKP_MAX(unseen, 0), PRICE_OF_UNSEEN_ARRAY, call.error);
    return vtkp_blame(call.error, status, "%s", file->name);
}

/* Faces are left out, since XML has them copied as they are stored, without putting them together.
 * Their headers are checked when the file is paid for. */
static int check_sizes(vtkp_reader *reader)
{
    for (int64_t i = 0; i < vtkp_item_total(reader); i++)
        if (vtkp_item_at(reader, i)->domain != VTKP_OF_FACES)
            VTKP_TRY(vtkp_validate_sizes(reader, vtkp_item_at(reader, i)));
    return VTKP_OK;
}

/* The sum is safe, since check_sizes() has passed. */
static int64_t size_of_values(const vtkp_reader *reader)
{
    int64_t size = 0;
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        const struct vtkp_item *item = vtkp_item_at(reader, i);
        size += VTKP_MAX(item->tuples, 0) * item->components *
                vtkp_type_size(vtkp_unit_type(vtkp_type_in_xml(item)));
    }
    return size;
}

const char *vtkp_converted_extension(const vtkp_reader *reader)
{
    static const char *const parallel[] = { "pvti", "pvtr", "pvts", "pvtu", "pvtp" };
    for (size_t i = 0; reader->form == VTKP_PARALLEL && i < VTKP_COUNT_OF(parallel); i++)
        if (strcmp(parallel[i] + 1, reader->kind->extension) == 0)
            return parallel[i];
    if (reader->kind)
        return reader->kind->extension;
    if (reader->form == VTKP_COLLECTION)
        return "pvd";
    return vtkp_is_amr_file(reader) ? "vthb" : "vtm";
}

static bool declares_float64(const struct vtkp_input_file *index)
{
    for (const struct vtkp_map_entry *at = index->whole.arrays.first; at; at = at->next)
        if (at->number <= VTKP_CELL_DATA &&
            ((const struct vtkp_declaration *)at->value)->type == VTKP_FLOAT64)
            return true;
    return false;
}

/* The value of a new entry is NULL. */
static int find_entry(struct vtkp_survey *survey, int by, const char *key,
                      struct vtkp_map_entry **entry)
{
    *entry = vtkp_map_add_copy(&survey->originals, &survey->arena, by, key);
    return *entry ? VTKP_OK : VTKP_OUT_OF_MEMORY(&survey->context->error);
}

/* Gives the record of the file, whose name is NULL if it is new. */
static int find_original(struct vtkp_survey *survey, const char *path,
                         struct vtkp_original **original)
{
    struct vtkp_error *error = &survey->context->error;
    struct vtkp_map_entry *located, *based;
    VTKP_TRY(vtkp_locate(path, &survey->location, error));
    VTKP_TRY(find_entry(survey, BY_LOCATION, vtkp_text_of(&survey->location.key), &located));
    *original = located->value;
    if (*original && (*original)->form == VTKP_SERIAL)
        return VTKP_OK;
    VTKP_TRY(vtkp_add_base_to_key(path, &survey->location, error));
    VTKP_TRY(find_entry(survey, BY_BASE, vtkp_text_of(&survey->location.key), &based));
    if (!based->value)
        based->value = vtkp_arena_take(&survey->arena, sizeof **original);
    *original = located->value = based->value;
    return *original ? VTKP_OK : VTKP_OUT_OF_MEMORY(error);
}

/* Gives the entry that all hard links to the file just located share, or NULL if it has none. */
static int find_hard_links(struct vtkp_survey *survey, struct vtkp_map_entry **entry)
{
    const struct vtkp_file_facts *facts = &survey->location.facts;
    if (facts->names < 2 || facts->identity.inode == 0)
        return VTKP_OK;
    char key[2 * sizeof "0123456789abcdef"];
    (void)snprintf(key, sizeof key, VTKP_IDENTITY_FORMAT, facts->identity.device,
                   facts->identity.inode);
    return find_entry(survey, BY_INODE, key, entry);
}

/* Tells whether a part of the path from `start` on is a symbolic link. */
static bool passes_link(char *path, size_t start)
{
    char target[VTKP_LONGEST_PATH];
    bool is_link = vtkp_os_link_target(path, target);
    for (char *slash = path + start; !is_link && (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        is_link = vtkp_os_link_target(path, target);
        *slash = '/';
    }
    return is_link;
}

/* Tells whether a path without links climbs out of the folder that it starts in. */
static bool climbs_out(const char *path)
{
    for (int depth = 0; *path; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");
        depth += length > strspn(path, ".") || length > 2 ? 1 : length == 2 ? -1 : 0;
        if (depth < 0)
            return true;
        path += length;
    }
    return false;
}

/* Says why a listed file may lie outside the folder of the top index, or returns NULL. Unless an
 * index on the way has such a detour itself, `name` starts with that folder. */
static const char *detour_to(const struct vtkp_survey *survey, const struct vtkp_original *index,
                             const char *listed, char *name)
{
    size_t top = vtkp_folder_length(survey->top->name);
    if (vtkp_is_absolute(listed))
        return "is listed by an absolute path";
    if (index->detour)
        return "belongs to an index that lies elsewhere";
    if (passes_link(name, top))
        return "is listed through a symbolic link";
    return climbs_out(name + top) ? "lies outside the folder of the index" : NULL;
}

static bool fits_into(const struct vtkp_original *part, const struct vtkp_original *index)
{
    return part->form < index->form && (!index->kind || part->kind == index->kind);
}

static int survey_file(struct vtkp_survey *survey, vtkp_reader *reader,
                       struct vtkp_original *original);

bool vtkp_may_skip(const vtkp_context *context, int status)
{
    return vtkp_option(&context->options, VTKP_OPT_SKIP_UNREADABLE) &&
           (status == VTKP_ERROR_IO || status == VTKP_ERROR_DATA);
}

/* With skip-unreadable, a fault of the file is noted instead of returned. */
static int excuse(struct vtkp_survey *survey, struct vtkp_original *original, int status)
{
    vtkp_context *context = survey->context;
    if (!vtkp_may_skip(context, status))
        return status;
    original->fault = vtkp_arena_string(&survey->arena, context->error.message);
    return original->fault ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int open_and_survey(struct vtkp_survey *survey, vtkp_reader *index, int64_t number,
                           struct vtkp_original *original)
{
    vtkp_reader *part;
    VTKP_TRY(vtkp_reader_open_part(index, number, &part));
    /* If the index lists this file once for each piece, those do not form a box. Other files may
     * fill the gaps between them, so the check for gaps is marked as done. */
    part->is_covered = part->has_all_points = vtkp_repeats_file(index, number + 1);
    int status = survey_file(survey, part, original);
    vtkp_reader_close(part);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int survey_part(struct vtkp_survey *survey, vtkp_reader *reader, struct vtkp_original *index,
                       int64_t number, char *name)
{
    struct vtkp_error *error = &survey->context->error;
    struct vtkp_original **record = &index->parts[number];
    int status = find_original(survey, name, record);
    vtkp_blame(error, status, "%s: %s", index->name, name);
    const char *detour = detour_to(survey, index, reader->parts[number].path, name);
    if (status == VTKP_OK && (*record)->name && ((*record)->fault || fits_into(*record, index))) {
        (*record)->detour = (*record)->detour ? (*record)->detour : detour;
        return VTKP_OK;
    }
    /* A known file that does not fit here is opened again, for the reader to say what is wrong. */
    if (status != VTKP_OK || (*record)->name)
        *record = vtkp_arena_take(&survey->arena, sizeof **record);
    struct vtkp_original *original = *record;
    if (!original || !(original->name = vtkp_arena_string(&survey->arena, name)))
        return VTKP_OUT_OF_MEMORY(error);
    original->detour = detour;
    struct vtkp_map_entry *links = NULL;
    if (status == VTKP_OK)
        status = find_hard_links(survey, &links);
    if (links && links->value && fits_into(links->value, index)) {
        const char *own_name = original->name;
        *original = *(struct vtkp_original *)links->value;
        original->name = own_name;
        original->detour = detour;
        return VTKP_OK;
    }
    if (status == VTKP_OK)
        status = open_and_survey(survey, reader, number, original);
    if (links && status == VTKP_OK && original->form == VTKP_SERIAL)
        links->value = original->first_link = original;
    return excuse(survey, original, status);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int survey_inner_part(struct vtkp_survey *survey, vtkp_reader *reader,
                             struct vtkp_original *index, int64_t number)
{
    struct vtkp_original *original = vtkp_arena_take(&survey->arena, sizeof *original);
    if (!(index->parts[number] = original))
        return VTKP_OUT_OF_MEMORY(&survey->context->error);
    *original = (struct vtkp_original){ index->name, .container = index, .number = number };
    vtkp_reader *part;
    int status = vtkp_open_inner_part(reader, number, &part);
    if (status == VTKP_OK)
        status = survey_file(survey, part, original);
    vtkp_reader_close(part);
    return excuse(survey, original, status);
}

/* A dataset needs all of its pieces, and any other index at least one of its files. */
static const char *fault_of_parts(const struct vtkp_original *index)
{
    const char *fault = NULL;
    for (int64_t i = 0; i < index->part_count; i++) {
        const struct vtkp_original *part = index->parts[i];
        if (part && !part->fault && index->form != VTKP_PARALLEL)
            return NULL;
        fault = fault || !part ? fault : part->fault;
    }
    return fault;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int survey_parts(struct vtkp_survey *survey, vtkp_reader *reader,
                        struct vtkp_original *index)
{
    struct vtkp_error *error = &survey->context->error;
    index->parts = vtkp_arena_take(&survey->arena, (size_t)index->part_count * sizeof(void *));
    struct vtkp_buffer name = { .allocator = survey->arena.allocator }, path = name;
    int status = index->parts ? VTKP_OK : VTKP_OUT_OF_MEMORY(error);
    const bool lists_files = index->is_xml || reader->file->backend == &vtkp_series_backend;
    for (int64_t i = 0; status == VTKP_OK && i < index->part_count; i++) {
        if (reader->parts[i].path && !lists_files)
            status = survey_inner_part(survey, reader, index, i);
        if (!reader->parts[i].path || !lists_files)
            continue;
        status = vtkp_find_listed(reader->file, reader->parts[i].path, &name, &path, error);
        if (status == VTKP_OK)
            status = survey_part(survey, reader, index, i, (char *)name.bytes);
        if (status == VTKP_OK && index == survey->top && survey->note_progress)
            status = survey->note_progress(survey->user, i + 1);
    }
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    index->fault = status == VTKP_OK ? fault_of_parts(index) : NULL;
    return status;
}

/* The recursion ends, since an index lists only files of an earlier vtkp_file_form. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int survey_file(struct vtkp_survey *survey, vtkp_reader *reader,
                       struct vtkp_original *original)
{
    original->form = reader->form;
    original->kind = reader->kind;
    original->extension = vtkp_converted_extension(reader);
    original->is_xml = vtkp_is_xml(reader);
    original->identity = reader->file->input.identity;
    original->size = reader->file->input.size;
    original->part_count = reader->part_count;
    original->declares_float64 = declares_float64(reader->file);
    original->is_unfinished = reader->file->is_unfinished;
    VTKP_TRY(check_sizes(reader));
    original->work = original->is_xml ? original->size : size_of_values(reader);
    if (original->is_xml)
        VTKP_TRY(pay_for_copying(survey, reader));
    return reader->form == VTKP_SERIAL ? VTKP_OK : survey_parts(survey, reader, original);
}

int vtkp_survey_files(struct vtkp_survey *survey, vtkp_reader *top)
{
    struct vtkp_error *error = &survey->context->error;
    const char *name = top->file->name;
    VTKP_TRY(vtkp_blame(error, find_original(survey, name, &survey->top), "%s", name));
    survey->top->name = vtkp_arena_string(&survey->arena, name);
    if (!survey->top->name)
        return VTKP_OUT_OF_MEMORY(error);
    top->budget->covers_parts = true;
    int status = survey_file(survey, top, survey->top);
    if (top->form > VTKP_PARALLEL && (status == VTKP_ERROR_IO || status == VTKP_ERROR_DATA)) {
        const struct vtkp_error cause = *error;
        vtkp_set_error(error, status, "%s; to convert the rest, set skip-unreadable=on",
                       cause.message);
    }
    VTKP_TRY(status);
    return survey->top->fault ? VTKP_FAIL(error, VTKP_ERROR_DATA, "%s", survey->top->fault)
                              : VTKP_OK;
}

bool vtkp_is_original(const struct vtkp_survey *survey, const struct vtkp_location *location)
{
    return vtkp_map_find(&survey->originals, BY_LOCATION, vtkp_text_of(&location->key)) != NULL;
}
