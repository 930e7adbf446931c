/* Pins the VTKHDF files and the HDF5 arrays that one process writes. */
#include <vtkpress/hdf5.h>

#include "hdf5_hash.h"
#include "models.h"

static const char *const forms[] = {
    "codec=fast",
    "codec=none",
    "codec=zlib level=2",
    "codec=libdeflate level=1",
    "block-size=10000",
    "block-size=10000 codec=none",
    "block-size=4K min-saving=0.5",
    "header-type=uint32 mode=async",
    "store=f32",
    "abs-error=0.3 store=f32",
    "rel-error=1e-3 fill-value=1.5",
    "keep-bits=9",
};

/* With these, some arrays of the models are worth compressing and others are not. */
static const char *const slow_sinks[] = {
    "codec=fast sink-speed=100",
    "codec=fast sink-speed=1000 model-threads=8 rel-error=1e-3",
    "codec=auto sink-speed=5",
};

static void pin_vtkhdf(const char *subject, const vtkp_dataset *dataset, const char *options)
{
    if (!start_case(options))
        return;
    ASSERT_OK(vtkp_hdf5_write(context, dataset, "out.vtkhdf"));
    check_pin_and_report(subject, options, take_hdf5_output("out.vtkhdf"));
}

static void pin_array(const char *name, const vtkp_array *array, const char *options)
{
    if (!start_case(options))
        return;
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    ASSERT_OK(vtkp_hdf5_write_array(context, file, name, array, 3 + (array->components > 1),
                                    DIMS(MODEL_SIDE, MODEL_SIDE, MODEL_SIDE, array->components)));
    assert_true(H5Fclose(file) >= 0);
    check_pin_and_report(name, options, take_hdf5_output("out.h5"));
}

TEST(vtkhdf_keeps_its_bytes)
{
    open_pins("vtkhdf");
    for (int model = IMAGE_MODEL; model <= MESH_MODEL; model++) {
        vtkp_dataset *dataset = make_model(model, 2);
        for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++)
            pin_vtkhdf(model_files[model].name, dataset, forms[i]);
        for (size_t i = 0; i < VTKP_COUNT_OF(slow_sinks); i++)
            pin_vtkhdf(model_files[model].name, dataset, slow_sinks[i]);
    }
    pin_vtkhdf("noise", make_model(NOISE_MODEL, 0), "codec=fast");
    pin_vtkhdf("empty mesh", make_model(MESH_MODEL, 1), "codec=fast");

    /* The cache that an XML file leaves must not reach the chunks. */
    vtkp_dataset *cached = make_model(MESH_MODEL, 2);
    vtkp_set_array_options(cached, VTKP_GEOMETRY, NULL, "static=on");
    (void)written(cached);
    pin_vtkhdf("static mesh", cached, "codec=fast");
    close_pins();
}

TEST(single_arrays_keep_their_bytes)
{
    vtkp_array arrays[MODEL_ARRAYS];
    make_model_arrays(arrays);
    open_pins("hdf5_arrays");
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        pin_array("pressure", &arrays[0], forms[i]);
        pin_array("velocity", &arrays[1], forms[i]);
    }
    for (size_t i = 0; i < VTKP_COUNT_OF(slow_sinks); i++)
        pin_array("label", &arrays[3], slow_sinks[i]);
    close_pins();
}

TEST(predicted_files_keep_their_bytes)
{
    static const char *const bounds[] = { "codec=delta",
                                          "codec=delta rel-error=1e-3 fill-value=1.5",
                                          "codec=delta abs-error=0.3 store=f32 block-size=10000",
                                          "codec=delta keep-bits=9" };
    open_pins("delta");
    for (int model = IMAGE_MODEL; model <= MESH_MODEL; model++)
        for (size_t i = 0; i < VTKP_COUNT_OF(bounds); i++)
            pin_vtkhdf(model_files[model].name, make_model(model, 2), bounds[i]);
    close_pins();
}

TEST(files_that_are_not_worth_compressing_keep_their_bytes)
{
    const vtkp_dataset *noise = make_model(NOISE_MODEL, 0);
    vtkp_array arrays[MODEL_ARRAYS];
    make_model_arrays(arrays);
    open_pins("not_worth_hdf5");
    pin_vtkhdf("noise", noise, "codec=fast sink-speed=50000");
    pin_vtkhdf("noise", noise, "codec=fast sink-speed=100");
    pin_vtkhdf("image", make_model(IMAGE_MODEL, 0), "codec=fast sink-speed=50000");
    pin_array("array of noise", &arrays[2], "codec=fast sink-speed=50000");
    close_pins();
}

RUN_TESTS(LISTED(vtkhdf_keeps_its_bytes), LISTED(single_arrays_keep_their_bytes),
          LISTED(predicted_files_keep_their_bytes),
          LISTED(files_that_are_not_worth_compressing_keep_their_bytes))
