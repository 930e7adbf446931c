#include "hdf5/driver.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

struct handle {
    H5FD_t base;
    struct vtkp_h5_driver *driver;
};

static struct vtkp_h5_driver *driver_of(const H5FD_t *file)
{
    return ((const struct handle *)file)->driver;
}

static H5FD_t *open_handle(const char *name, unsigned flags, hid_t access, haddr_t limit)
{
    (void)name;
    (void)flags;
    (void)limit;
    struct vtkp_h5_driver *const *driver = H5Pget_driver_info(access);
    struct handle *handle = H5allocate_memory(sizeof *handle, true);
    if (handle)
        handle->driver = *driver;
    return (H5FD_t *)handle;
}

static herr_t close_handle(H5FD_t *file)
{
    return H5free_memory(file);
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t type)
{
    (void)type;
    return driver_of(file)->end;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t type, haddr_t end)
{
    (void)type;
    driver_of(file)->end = end;
    return 0;
}

static haddr_t give_space(H5FD_t *file, H5FD_mem_t type, hid_t transfer, hsize_t size)
{
    (void)transfer;
    struct vtkp_h5_driver *driver = driver_of(file);
    if (type == H5FD_MEM_DRAW && driver->next_chunk)
        return driver->next_chunk;
    driver->end += size;
    return driver->end - size;
}

/* Returns NULL for an address among the chunks, and when memory runs out. */
static uint8_t *bytes_at(struct vtkp_h5_driver *driver, haddr_t address, size_t size)
{
    struct vtkp_buffer *tail = &driver->tail;
    if (address < (haddr_t)driver->tail_position)
        return address + size <= VTKP_H5_HEAD ? driver->head + address : NULL;
    size_t start = (size_t)(address - (haddr_t)driver->tail_position);
    size_t more = VTKP_MAX(start + size, tail->size) - tail->size;
    uint8_t *added = vtkp_buffer_reserve(tail, more);
    if (!added)
        return NULL;
    memset(added, 0, more);
    tail->size += more;
    return tail->bytes + start;
}

/* HDF5 cannot close a file that it has failed to write, so a lack of memory is told afterwards. */
static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t size, const void *bytes)
{
    (void)transfer;
    struct vtkp_h5_driver *driver = driver_of(file);
    if (type == H5FD_MEM_DRAW && driver->next_chunk) {
        bool is_in_place = address == driver->next_chunk;
        driver->next_chunk = 0;
        return is_in_place ? 0 : -1;
    }
    uint8_t *to = bytes_at(driver, address, size);
    if (to)
        memcpy(to, bytes, size);
    return to || driver->tail.has_failed ? 0 : -1;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t size, void *bytes)
{
    (void)type;
    (void)transfer;
    const uint8_t *from = bytes_at(driver_of(file), address, size);
    if (from)
        memcpy(bytes, from, size);
    return from ? 0 : -1;
}

/* It offers no features, so HDF5 neither pools small allocations nor buffers writes. */
static const H5FD_class_t driver_class = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
#endif
#if H5_VERSION_GE(1, 13, 0)
    .value = 511, /* of those that need no registering */
#endif
    .name = "vtkpress",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(struct vtkp_h5_driver *),
    .open = open_handle,
    .close = close_handle,
    .alloc = give_space,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_end,
    .read = read_bytes,
    .write = write_bytes,
};

void vtkp_open_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, bool is_for_many)
{
    driver->id = vtkp_h5_check(h5, H5FDregister(&driver_class));
    hid_t access = vtkp_h5_check(h5, H5Pcreate(H5P_FILE_ACCESS));
    hid_t creation = vtkp_h5_check(h5, H5Pcreate(H5P_FILE_CREATE));
    vtkp_h5_check(h5, H5Pset_obj_track_times(creation, false));
    vtkp_h5_check(h5, H5Pset_driver(access, driver->id, &driver));
    vtkp_h5_check(h5, H5Pset_libver_bounds(access, is_for_many ? H5F_LIBVER_V110 : H5F_LIBVER_V18,
                                           H5F_LIBVER_V110));
    /* Without the driver, this would create a real file. */
    driver->file = h5->status == VTKP_OK
                       ? vtkp_h5_check(h5, H5Fcreate("vtkpress", H5F_ACC_TRUNC, creation, access))
                       : H5I_INVALID_HID;
    vtkp_h5_close(h5, creation);
    vtkp_h5_close(h5, access);
    vtkp_h5_check(h5, driver->end <= VTKP_H5_HEAD ? 0 : -1);
    driver->end = (haddr_t)driver->tail_position;
}

void vtkp_close_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver)
{
    if (driver->file >= 0)
        vtkp_h5_check(h5, H5Fclose(driver->file));
    if (driver->id >= 0)
        vtkp_h5_check(h5, H5FDunregister(driver->id));
    bytes_at(driver, driver->end, 0);
    if (driver->tail.has_failed)
        h5->status = VTKP_OUT_OF_MEMORY(h5->error);
}

void vtkp_list_chunk(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, hid_t dataset,
                     const struct vtkp_shape *shape, int64_t chunk, int64_t position, size_t size)
{
    driver->next_chunk = (haddr_t)position;
    vtkp_h5_put_chunk(h5, dataset, shape, chunk, driver->head, size);
    driver->next_chunk = 0;
}
