/* Pins the files that vtkp_convert() writes. */
#include "models.h"
#include "pins.h"

static const char *const lossy_forms[] = {
    "store=f32",
    "abs-error=0.3",
    "abs-error=0.3 store=f32 predict=off encoding=inline",
    "rel-error=1e-2",
    "rel-error=1e-2 fill-value=1.5 encoding=base64",
    "keep-bits=9",
};

static void write_input(int model, int piece, const char *options, const char *path)
{
    assert_true(start_case(options));
    ASSERT_OK(vtkp_write(context, make_model(model, piece), path));
}

static void pin_conversion(const char *subject, const char *in, const char *options)
{
    char out[16];
    (void)snprintf(out, sizeof out, "out%s", strrchr(in, '.'));
    if (!start_case(options))
        return;
    ASSERT_OK(vtkp_convert(context, in, out));
    check_pin(subject, options, take_output());
}

TEST(every_encoding_and_codec_keeps_its_bytes)
{
    static const char *const encodings[] = { "raw", "base64", "inline" };
    static const char *const codecs[] = { "fast",         "none",        "zlib level=1",
                                          "lzma level=1", "lz4 level=1", "libdeflate level=1" };
    static const char *const others[] = {
        "encoding=ascii",
        "header-type=uint32 block-size=10000",
        "min-saving=0.5 block-size=4K",
        "mode=async",
        "codec=fast sink-speed=100",
        "codec=fast sink-speed=1000 model-threads=8 encoding=inline",
        "codec=fast sink-speed=100 rel-error=1e-3",
        "codec=auto sink-speed=5",
    };
    write_input(MESH_MODEL, 2, "codec=fast", "mesh.vtu");
    write_input(IMAGE_MODEL, 0, "codec=none encoding=base64", "image.vti");
    open_pins("convert");
    for (size_t i = 0; i < VTKP_COUNT_OF(encodings); i++)
        for (size_t j = 0; j < VTKP_COUNT_OF(codecs); j++) {
            char options[100];
            (void)snprintf(options, sizeof options, "encoding=%s codec=%s", encodings[i],
                           codecs[j]);
            pin_conversion("mesh", "mesh.vtu", options);
        }
    pin_conversion("image", "image.vti", "codec=fast");
    for (size_t i = 0; i < VTKP_COUNT_OF(others); i++)
        pin_conversion("image", "image.vti", others[i]);
    close_pins();
}

TEST(a_first_and_a_second_loss_keep_their_bytes)
{
    static const char *const first_losses[] = { "codec=fast", "abs-error=0.01", "rel-error=1e-4",
                                                "keep-bits=14" };
    open_pins("convert_lossy");
    for (size_t first = 0; first < VTKP_COUNT_OF(first_losses); first++) {
        char subject[100];
        (void)snprintf(subject, sizeof subject, "after %s", first_losses[first]);
        write_input(IMAGE_MODEL, 0, first_losses[first], "image.vti");
        pin_conversion(subject, "image.vti", "codec=none");
        for (size_t i = 0; i < VTKP_COUNT_OF(lossy_forms); i++)
            pin_conversion(subject, "image.vti", lossy_forms[i]);
    }
    close_pins();
}

static void pin_index_in_place(const char *options)
{
    static const char *const pieces[] = { "out_0.vtu", "out_1.vtu", "out_2.vtu" };
    for (int piece = 0; piece < 3; piece++)
        write_input(MESH_MODEL, piece, "codec=none", pieces[piece]);
    ASSERT_OK(
        vtkp_write_piece_index(context, make_model(MESH_MODEL, 1), 3, pieces, NULL, "out.pvtu"));
    assert_true(start_case(options));
    ASSERT_OK(vtkp_convert(context, "out.pvtu", "out.pvtu"));
    check_pin("an index in place", options, take_output());
}

TEST(indexes_and_stored_files_keep_their_bytes)
{
    static const char *const files[] = {
        "releases/1.0/files/ascii-curved.vtu",
        "releases/1.0/files/closed.pvd",
        "releases/1.0/files/libdeflate-inline-rectilinear.vtr",
        "releases/1.0/files/lossy.vti",
        "releases/1.0/files/none-polydata.vtp",
        "releases/1.0/files/pieces.pvti",
        "releases/1.0/files/shared.vtu",
        "releases/1.0/files/spread.pvtp",
        "releases/1.0/files/tree.vtm",
        "samples/new_faces.vtu",
        "samples/old_cells.vtu",
        "samples/pieces.vti",
        "samples/pieces.vtp",
    };
    static const char *const forms[] = { "codec=fast", "encoding=ascii",
                                         "store=f32 encoding=inline", "keep-bits=9" };
    open_pins("convert_indexes");
    for (size_t i = 0; i < VTKP_COUNT_OF(files); i++)
        for (size_t j = 0; j < VTKP_COUNT_OF(forms); j++) {
            char path[4096];
            (void)snprintf(path, sizeof path, "%s/%s", TESTS_FOLDER, files[i]);
            pin_conversion(files[i], path, forms[j]);
        }
    pin_index_in_place("codec=fast");
    pin_index_in_place("store=f32 rel-error=1e-3");
    close_pins();
}

TEST(files_that_are_not_worth_compressing_keep_their_bytes)
{
    write_input(NOISE_MODEL, 0, "codec=none", "noise.vti");
    write_input(IMAGE_MODEL, 0, "codec=none", "image.vti");
    open_pins("not_worth_convert");
    pin_conversion("noise", "noise.vti", "codec=fast sink-speed=50000");
    pin_conversion("noise", "noise.vti", "codec=fast sink-speed=50000 encoding=inline");
    pin_conversion("noise", "noise.vti", "codec=fast sink-speed=100");
    pin_conversion("image", "image.vti", "codec=fast sink-speed=50000");
    close_pins();
}

RUN_TESTS(LISTED(every_encoding_and_codec_keeps_its_bytes),
          LISTED(a_first_and_a_second_loss_keep_their_bytes),
          LISTED(indexes_and_stored_files_keep_their_bytes),
          LISTED(files_that_are_not_worth_compressing_keep_their_bytes))
