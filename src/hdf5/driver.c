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

static H5FD_t *open_handle(VTKP_UNUSED const char *name, VTKP_UNUSED unsigned flags, hid_t access,
                           VTKP_UNUSED haddr_t limit)
{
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

static haddr_t get_end(const H5FD_t *file, VTKP_UNUSED H5FD_mem_t type)
{
    return driver_of(file)->end;
}

/* The end never moves back, because the space below it may hold chunks or another tree of
 * metadata. */
static herr_t set_end(H5FD_t *file, VTKP_UNUSED H5FD_mem_t type, haddr_t end)
{
    driver_of(file)->end = VTKP_MAX(driver_of(file)->end, end);
    return 0;
}

static haddr_t give_space(H5FD_t *file, H5FD_mem_t type, VTKP_UNUSED hid_t transfer, hsize_t size)
{
    struct vtkp_h5_driver *driver = driver_of(file);
    if (type == H5FD_MEM_DRAW && driver->next_chunk)
        return driver->next_chunk;
    if (type != H5FD_MEM_SUPER)
        driver->end = VTKP_MAX(driver->end, (haddr_t)driver->tail_position);
    driver->end += size;
    return driver->end - size;
}

/* Returns NULL when memory runs out. */
static uint8_t *bytes_in_tail(struct vtkp_h5_driver *driver, haddr_t address, size_t size)
{
    struct vtkp_buffer *tail = &driver->tail;
    size_t start = (size_t)(address - (haddr_t)driver->tail_position);
    size_t more = VTKP_MAX(start + size, tail->size) - tail->size;
    uint8_t *added = vtkp_buffer_reserve(tail, more);
    if (!added)
        return NULL;
    memset(added, 0, more);
    tail->size += more;
    return tail->bytes + start;
}

/* Returns how much of a range lies before the tail. */
static size_t old_bytes(const struct vtkp_h5_driver *driver, haddr_t address, size_t size)
{
    const haddr_t tail = (haddr_t)driver->tail_position;
    return address < tail ? (size_t)VTKP_MIN((haddr_t)size, tail - address) : 0;
}

/* HDF5 cannot close a file that it has failed to write. So this hides a lack of memory, and
 * vtkp_close_driver() reports it. */
static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, VTKP_UNUSED hid_t transfer,
                          haddr_t address, size_t size, const void *bytes)
{
    struct vtkp_h5_driver *driver = driver_of(file);
    if (type == H5FD_MEM_DRAW && driver->next_chunk) {
        bool is_in_place = address == driver->next_chunk;
        driver->next_chunk = 0;
        return is_in_place ? 0 : -1;
    }
    if (address + size <= VTKP_H5_SUPERBLOCK) {
        memcpy(driver->superblock + address, bytes, size);
        return 0;
    }
    const size_t old = old_bytes(driver, address, size);
    if (old > 0 && (!driver->is_reopened || address < VTKP_H5_HEAD))
        return -1;
    if (old > 0 && vtkp_buffer_reserve(&driver->patches, sizeof(struct vtkp_h5_patch) + old)) {
        vtkp_append(&driver->patches, &(struct vtkp_h5_patch){ (int64_t)address, (int64_t)old },
                    sizeof(struct vtkp_h5_patch));
        vtkp_append(&driver->patches, bytes, old);
    }
    uint8_t *to = size > old ? bytes_in_tail(driver, address + old, size - old) : NULL;
    if (to)
        memcpy(to, (const uint8_t *)bytes + old, size - old);
    return 0;
}

const uint8_t *vtkp_next_patch(const struct vtkp_h5_driver *driver, size_t *at,
                               struct vtkp_h5_patch *patch)
{
    if (*at == driver->patches.size)
        return NULL;
    memcpy(patch, driver->patches.bytes + *at, sizeof *patch);
    *at += sizeof *patch + (size_t)patch->size;
    return driver->patches.bytes + *at - patch->size;
}

static void overlay(struct vtkp_h5_patch patch, const uint8_t *bytes, struct vtkp_h5_patch wanted,
                    uint8_t *to)
{
    const int64_t first = VTKP_MAX(patch.position, wanted.position);
    const int64_t end = VTKP_MIN(patch.position + patch.size, wanted.position + wanted.size);
    if (first < end)
        memcpy(to + (first - wanted.position), bytes + (first - patch.position),
               (size_t)(end - first));
}

/* HDF5 may read on past the end of an object. */
static herr_t read_bytes(H5FD_t *file, VTKP_UNUSED H5FD_mem_t type, VTKP_UNUSED hid_t transfer,
                         haddr_t address, size_t size, void *bytes)
{
    const struct vtkp_h5_driver *driver = driver_of(file);
    const struct vtkp_h5_patch wanted = { (int64_t)address, (int64_t)size };
    const size_t old = driver->is_reopened ? old_bytes(driver, address, size) : 0;
    memset(bytes, 0, size);
    if (old > 0 && vtkp_read_input(driver->input, wanted.position, old, bytes) != 0)
        return -1;
    overlay((struct vtkp_h5_patch){ 0, VTKP_H5_SUPERBLOCK }, driver->superblock, wanted, bytes);
    overlay((struct vtkp_h5_patch){ driver->tail_position, (int64_t)driver->tail.size },
            driver->tail.bytes, wanted, bytes);
    size_t at = 0;
    struct vtkp_h5_patch patch;
    for (const uint8_t *changed; (changed = vtkp_next_patch(driver, &at, &patch));)
        overlay(patch, changed, wanted, bytes);
    return 0;
}

/* It offers no features, so HDF5 neither pools small allocations nor buffers writes. */
static const H5FD_class_t driver_class = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
#endif
#if H5_VERSION_GE(1, 13, 0)
    .value = 511, /* It lies in the range that needs no registration. */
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

struct vtkp_h5_driver vtkp_new_driver(const struct vtkp_allocator *allocator, int64_t tail_position)
{
    return (struct vtkp_h5_driver){ .tail.allocator = allocator,
                                    .tail_position = tail_position,
                                    .patches.allocator = allocator };
}

void vtkp_free_driver(struct vtkp_h5_driver *driver)
{
    vtkp_buffer_free(&driver->tail);
    vtkp_buffer_free(&driver->patches);
}

void vtkp_open_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, bool is_recent)
{
    driver->id = vtkp_h5_check(h5, H5FDregister(&driver_class));
    hid_t access = vtkp_h5_check(h5, H5Pcreate(H5P_FILE_ACCESS));
    hid_t creation = vtkp_h5_check(h5, H5Pcreate(H5P_FILE_CREATE));
    vtkp_h5_check(h5, H5Pset_obj_track_times(creation, false));
    vtkp_h5_check(h5, H5Pset_driver(access, driver->id, &driver));
    vtkp_h5_check(h5, H5Pset_libver_bounds(access, is_recent ? H5F_LIBVER_V110 : H5F_LIBVER_V18,
                                           H5F_LIBVER_V110));
    driver->end = driver->is_reopened ? (haddr_t)driver->tail_position : 0;
    driver->file = H5I_INVALID_HID;
    /* Without the driver, these would act on a real file. */
    if (h5->status == VTKP_OK)
        driver->file = vtkp_h5_check(
            h5, driver->is_reopened ? H5Fopen("vtkpress", H5F_ACC_RDWR, access)
                                    : H5Fcreate("vtkpress", H5F_ACC_TRUNC, creation, access));
    vtkp_h5_close(h5, creation);
    vtkp_h5_close(h5, access);
}

void vtkp_close_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver)
{
    if (driver->file >= 0)
        vtkp_h5_check(h5, H5Fclose(driver->file));
    if (driver->id >= 0)
        vtkp_h5_check(h5, H5FDunregister(driver->id));
    bytes_in_tail(driver, VTKP_MAX(driver->end, (haddr_t)driver->tail_position), 0);
    if (driver->tail.has_failed || driver->patches.has_failed)
        h5->status = VTKP_OUT_OF_MEMORY(h5->error);
}

void vtkp_list_chunk(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, hid_t dataset,
                     const struct vtkp_shape *shape, int64_t chunk, int64_t position, size_t size)
{
    driver->next_chunk = (haddr_t)position;
    vtkp_h5_put_chunk(h5, dataset, shape, chunk, driver->superblock, size);
    driver->next_chunk = 0;
}
