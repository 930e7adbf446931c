#define _GNU_SOURCE /* O_DIRECT, mincore and MADV_HUGEPAGE */
#include "io/direct.h"

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

enum {
    /* Of positions, sizes and memory; enough for any common disk. */
    SECTOR = 4096,
    /* A disk fills one of these four times as fast as scattered small pages, so the buffers are
     * mapped here and do not come from the allocator. */
    HUGE_PAGE = 2 << 20,
    SAMPLES = 8,
};

int vtkp_fetch_direct(const struct vtkp_direct *direct, int thread, int64_t position, size_t size,
                      const uint8_t **bytes)
{
    uint8_t *buffer = vtkp_align_up(direct->mapping + (size_t)thread * HUGE_PAGE, HUGE_PAGE);
    size_t lead = (size_t)position % SECTOR;
    *bytes = buffer + lead;
    return vtkp_read_at_least(direct->descriptor, position - (int64_t)lead, lead + size,
                              (lead + size + SECTOR - 1) / SECTOR * SECTOR, buffer);
}

#ifdef __linux__
void vtkp_end_direct(struct vtkp_direct *direct)
{
    if (direct->mapping) {
        (void)fcntl(direct->descriptor, F_SETFL, 0);
        munmap(direct->mapping, direct->mapped);
    }
    direct->mapping = NULL;
}

/* To those who neither own the file nor may write it, Linux says that all is cached. A read that
 * declines to wait is no substitute: it starts the disk, which may answer at once. */
static bool is_cold(int descriptor, int64_t position, int64_t size)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    int cold = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int64_t middle = position + size / SAMPLES * i + size / SAMPLES / 2;
        void *sample = mmap(NULL, 1, PROT_READ, MAP_SHARED, descriptor, middle / page * page);
        unsigned char state;
        if (sample != MAP_FAILED) {
            cold += mincore(sample, 1, &state) == 0 && !(state & 1);
            munmap(sample, 1);
        }
    }
    return cold > SAMPLES / 2;
}

bool vtkp_start_direct(struct vtkp_direct *direct, const struct vtkp_input *input, int64_t position,
                       int64_t size, int threads)
{
    if (input->memory || !is_cold(input->descriptor, position, size))
        return false;
    size_t mapped = ((size_t)threads + 1) * HUGE_PAGE;
    void *mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    (void)madvise(mapping, mapped, MADV_HUGEPAGE);
    *direct = (struct vtkp_direct){ input->descriptor, mapping, mapped };
    /* Some file systems take the flag and then refuse the reads. */
    const uint8_t *first;
    if (fcntl(input->descriptor, F_SETFL, O_DIRECT) != 0 ||
        vtkp_fetch_direct(direct, 0, position, 1, &first) != 0)
        vtkp_end_direct(direct);
    return direct->mapping != NULL;
}
#else
bool vtkp_start_direct(struct vtkp_direct *direct VTKP_UNUSED,
                       const struct vtkp_input *input VTKP_UNUSED, int64_t position VTKP_UNUSED,
                       int64_t size VTKP_UNUSED, int threads VTKP_UNUSED)
{
    return false;
}

void vtkp_end_direct(struct vtkp_direct *direct VTKP_UNUSED)
{
}
#endif
