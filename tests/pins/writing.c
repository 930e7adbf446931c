/* Pins the XML files and the sections that one process writes. */
#include "models.h"
#include "pins.h"

static const char *const forms[] = {
    "codec=fast",
    "codec=none",
    "encoding=base64 header-type=uint32",
    "encoding=base64 codec=none",
    "encoding=inline block-size=10000",
    "encoding=inline codec=none header-type=uint32",
    "encoding=ascii",
    "codec=zlib level=1",
    "codec=libdeflate level=1",
    "codec=lz4 level=1",
    "min-saving=0.5 block-size=4K",
    "store=f32",
    "abs-error=0.3 store=f32",
    "rel-error=1e-3 fill-value=1.5",
    "keep-bits=9",
    "codec=fast sink-speed=100",
    "codec=fast sink-speed=1000 model-threads=8",
    "codec=fast sink-speed=50000",
    "codec=fast sink-speed=100 rel-error=1e-3 encoding=base64",
    "codec=auto sink-speed=5",
};

static void pin_file(const vtkp_dataset *dataset, const char *subject, const char *path,
                     const char *options)
{
    if (!start_case(options))
        return;
    ASSERT_OK(vtkp_write(context, dataset, path));
    ASSERT_OK(vtkp_wait(context));
    check_pin_and_report(subject, options, take_output());
}

TEST(files_keep_their_bytes)
{
    open_pins("files");
    for (int model = 0; model < MODELS; model++) {
        const struct model_file *file = &model_files[model];
        const vtkp_dataset *dataset = make_model(model, 0);
        for (size_t i = 0; i < (model <= MESH_MODEL ? VTKP_COUNT_OF(forms) : 3); i++)
            pin_file(dataset, file->name, file->path, forms[i]);
        if (model == NOISE_MODEL) {
            pin_file(dataset, file->name, file->path, "codec=fast sink-speed=50000");
            pin_file(dataset, file->name, file->path, "codec=fast sink-speed=100");
        }
    }
    close_pins();
}

static int hash_stream(void *hash, const void *bytes, int64_t size)
{
    hash_bytes(hash, bytes, (size_t)size);
    return 0;
}

static void pin_sinks(const vtkp_dataset *mesh, const char *options)
{
    struct hash streamed = { 0 }, in_memory = { 0 };
    pin_file(mesh, "file", "out.vtu", options);
    ASSERT_OK(vtkp_write_callback(context, mesh, hash_stream, NULL, &streamed));
    ASSERT_OK(vtkp_wait(context));
    check_pin_and_report("stream", options, streamed);
    const struct bytes file = written(mesh);
    hash_bytes(&in_memory, file.data, file.size);
    check_pin_and_report("memory", options, in_memory);

    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "out.pvd", &series));
    ASSERT_OK(vtkp_series_write(series, mesh, 1));
    ASSERT_OK(vtkp_series_write(series, mesh, 2.5));
    ASSERT_OK(vtkp_series_close(series));
    check_pin_and_report("series", options, take_output());
}

TEST(every_mode_and_sink_keeps_its_bytes)
{
    static const char *const modes[] = { "sync", "async", "borrow", "hybrid" };
    static const char *const variants[] = {
        "codec=fast",
        "codec=none",
        "encoding=inline store=f32 rel-error=1e-3",
        "codec=fast sink-speed=100",
        "codec=fast sink-speed=50000",
    };
    const vtkp_dataset *mesh = make_model(MESH_MODEL, 2);
    open_pins("modes");
    for (size_t mode = 0; mode < VTKP_COUNT_OF(modes); mode++)
        for (size_t i = 0; i < VTKP_COUNT_OF(variants); i++) {
            char options[100];
            (void)snprintf(options, sizeof options, "mode=%s %s", modes[mode], variants[i]);
            pin_sinks(mesh, options);
        }
    close_pins();
}

/* One dataset goes through all cases, so each first write meets the cache of other options. */
TEST(static_arrays_keep_their_bytes)
{
    static const char *const in_background[] = {
        "mode=async",
        "mode=borrow encoding=base64",
        "mode=hybrid rel-error=1e-3",
        "mode=async codec=fast sink-speed=100",
    };
    vtkp_dataset *mesh = make_model(MESH_MODEL, 2);
    vtkp_set_array_options(mesh, VTKP_GEOMETRY, NULL, "static=on");
    vtkp_set_array_options(mesh, VTKP_POINT_DATA, "pressure", "static=on");
    vtkp_set_array_options(mesh, VTKP_CELL_DATA, "noise", "static=on");
    open_pins("static");
    for (size_t i = 0; i < VTKP_COUNT_OF(forms) + VTKP_COUNT_OF(in_background); i++) {
        const char *options =
            i < VTKP_COUNT_OF(forms) ? forms[i] : in_background[i - VTKP_COUNT_OF(forms)];
        pin_file(mesh, "first write", "out.vtu", options);
        pin_file(mesh, "second write", "out.vtu", options);
    }
    close_pins();
}

enum section_use { COMPRESSED_FIRST, OFFSETS_RESERVED, INLINE, SECTION_USES };

/* Writes the attributes, a field for each offset, and then the data. */
static void write_section(int use, const vtkp_array *arrays, int store, struct bytes *file)
{
    vtkp_section *section;
    ASSERT_OK(vtkp_section_create(context, &section));
    file->size = (size_t)sprintf(file->data, "%s", vtkp_section_attributes(section));
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        int stored_as = i == 0 ? store : VTKP_STORE_NATIVE;
        ASSERT_OK(use == INLINE ? vtkp_section_emit_inline(section, &arrays[i], stored_as,
                                                           append_to_bytes, file)
                                : vtkp_section_add(section, &arrays[i], stored_as));
    }
    if (use == COMPRESSED_FIRST)
        ASSERT_OK(vtkp_section_compress(section));
    for (int i = 0; use != INLINE && i < MODEL_ARRAYS; i++) {
        char *field = file->data + file->size;
        memset(field, ' ', VTKP_OFFSET_ROOM);
        if (use == COMPRESSED_FIRST)
            (void)snprintf(field, VTKP_OFFSET_ROOM, "%lld",
                           (long long)vtkp_section_offset(section, i));
        else
            ASSERT_OK(vtkp_section_reserve(section, i, (int64_t)file->size));
        file->size += VTKP_OFFSET_ROOM;
    }
    if (use != INLINE)
        ASSERT_OK(vtkp_section_emit(section, (int64_t)file->size, append_to_bytes,
                                    use == OFFSETS_RESERVED ? write_into_bytes : NULL, file));
    vtkp_section_destroy(section);
}

TEST(sections_keep_their_bytes)
{
    static const char *const uses[SECTION_USES] = { "compressed first", "offsets reserved",
                                                    "inline" };
    struct bytes file = { test_memory(4 << 20), 0 };
    vtkp_array arrays[MODEL_ARRAYS];
    make_model_arrays(arrays);
    open_pins("sections");
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++)
        for (int use = 0; use < SECTION_USES; use++) {
            if (strstr(forms[i], "=ascii") || !start_case(forms[i]))
                continue;
            struct hash hash = { 0 };
            write_section(use, arrays, strstr(forms[i], "store=f32") != NULL, &file);
            hash_bytes(&hash, file.data, file.size);
            check_pin(uses[use], forms[i], hash);
        }
    close_pins();
}

RUN_TESTS(LISTED(files_keep_their_bytes), LISTED(every_mode_and_sink_keeps_its_bytes),
          LISTED(static_arrays_keep_their_bytes), LISTED(sections_keep_their_bytes))
