/* vtkpress pack: a raw array becomes the point data of an image. */
#include <errno.h>
#include <stdlib.h>

#include "array/type.h"
#include "cli/contents.h"
#include "cli/output.h"
#include "cli/raw_file.h"
#include "io/path.h"

enum { TYPE, DIMS, COMPONENTS, NAME };

struct shape {
    int type;
    int64_t dims[3], components, tuples, size;
};

/* Reads up to `most` positive numbers, separated by ',' or 'x'. */
static bool parse_counts(const char *text, int64_t *counts, int most)
{
    for (int i = 0; i < most; i++) {
        char *end;
        errno = 0;
        counts[i] = strtoll(text, &end, 10);
        if (errno != 0 || counts[i] < 1 || counts[i] > INT32_MAX)
            return false;
        if (*end != ',' && *end != 'x')
            return *end == '\0';
        text = end + 1;
    }
    return false;
}

static int parse_shape(const char *const *flags, struct shape *shape)
{
    *shape = (struct shape){ .dims = { 1, 1, 1 }, .components = 1 };
    if (!flags[TYPE] || !flags[DIMS])
        return complain(WRONG_USAGE, "pack needs %s", flags[TYPE] ? "--dims" : "--type");
    shape->type =
        VTKP_INT8 + vtkp_find_word(VTKP_SHORT_TYPE_NAMES, flags[TYPE], strlen(flags[TYPE]));
    if (!vtkp_is_type(shape->type))
        return complain(WRONG_USAGE, "--type takes " VTKP_SHORT_TYPE_NAMES ", not '%s'",
                        flags[TYPE]);
    if (!parse_counts(flags[DIMS], shape->dims, 3))
        return complain(
            WRONG_USAGE,
            "--dims takes one to three numbers from 1 to 2147483647, as in 64,64,32, not '%s'",
            flags[DIMS]);
    if (flags[COMPONENTS] && !parse_counts(flags[COMPONENTS], &shape->components, 1))
        return complain(WRONG_USAGE, "--components takes a number from 1 to 2147483647, not '%s'",
                        flags[COMPONENTS]);
    if (!vtkp_multiply(shape->dims[0] * shape->dims[1], shape->dims[2], &shape->tuples) ||
        !vtkp_multiply(shape->tuples, shape->components * vtkp_type_size(shape->type),
                       &shape->size) ||
        (uint64_t)shape->size > SIZE_MAX / 2)
        return complain(WRONG_USAGE, "the size that --dims and --components give overflows");
    return SUCCEEDED;
}

static int check_output(const char *in, const char *out)
{
    struct vtkp_file_facts to;
    (void)vtkp_os_examine(out, &to);
    if (vtkp_is_same_file(vtkp_identify(in), to.identity))
        return complain(WRONG_USAGE, "%s: RAW and OUT are the same file", out);
    bool is_stream = vtkp_starts_with(out, "/dev/") || to.kind == VTKP_STREAM;
    if (!vtkp_has_extension(out, "vti|" VTKP_HDF5_EXTENSIONS) && !is_stream)
        return complain(WRONG_USAGE, "%s: pack writes an image, so OUT must end in .vti or .vtkhdf",
                        out);
    return SUCCEEDED;
}

static int write_image(vtkp_context *context, const struct shape *shape, const void *values,
                       const char *name, const char *out)
{
    vtkp_dataset *image;
    vtkp_array array = vtkp_packed(shape->type, values, shape->tuples, (int)shape->components);
    vtkp_image_create(context, shape->dims, NULL, NULL, &image);
    vtkp_add_point_array(image, name, &array);
    vtkp_set_role(image, VTKP_POINT_DATA, name,
                  shape->components == 3 ? VTKP_ROLE_VECTORS : VTKP_ROLE_SCALARS);
    int status = write_output(context, image, out);
    vtkp_dataset_destroy(image);
    return status;
}

static int pack(vtkp_context *context, const struct arguments *arguments)
{
    const char *in = arguments->operands[0], *out = arguments->operands[1];
    struct shape shape;
    struct raw_file raw = { .size = 0 };
    int status = parse_shape(arguments->flags, &shape);
    if (status == SUCCEEDED)
        status = check_output(in, out);
    if (status == SUCCEEDED)
        status = load_raw_file(in, shape.size, vtkp_type_size(shape.type), &raw);
    if (status == SUCCEEDED)
        status = write_image(context, &shape, raw.bytes,
                             arguments->flags[NAME] ? arguments->flags[NAME] : "values", out);
    unload_raw_file(&raw);
    return status;
}

const struct command pack_command = {
    .name = "pack",
    .usage = "RAW OUT --type TYPE --dims NX,NY,NZ [--components N] [--name NAME]",
    .help =
        "  Writes a raw little-endian array, x running fastest, as the point data of an image.\n"
        "  TYPE is " VTKP_SHORT_TYPE_NAMES ". NAME is 'values' unless given.\n"
        "  RAW may be - for standard input. OUT ends in .vti or .vtkhdf.\n\n"
        "  vtkpress pack p.f32 p.vti --type f32 --dims 256,256,256 --name pressure\n"
        "  vtkpress pack u.f64 u.vti --type f64 --dims 64,64,32 --components 3 --level 6\n"
        "  vtkpress pack p.f32 p.vtkhdf --type f32 --dims 256,256,256 --codec delta\n",
    .operand_count = 2,
    .writes = true,
    .flags = { [TYPE] = "type", [DIMS] = "dims", [COMPONENTS] = "components", [NAME] = "name" },
    .run = pack,
};
