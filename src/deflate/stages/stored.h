/* copy_with_adler32(), for instruction sets whose adler32() cannot copy as it goes. */
#ifndef VTKP_DEFLATE_STAGES_STORED_H
#define VTKP_DEFLATE_STAGES_STORED_H

/* Checking and copying take turns, so that memory reads and writes at once. */
KERNEL uint32_t copy_with_adler32(uint32_t adler, uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t at = 0; at < size; at += VTKP_STORED_PREFETCH) {
        const size_t piece = VTKP_MIN(size - at, (size_t)VTKP_STORED_PREFETCH);
        adler = adler32(adler, from + at, piece);
        copy(to + at, from + at, piece);
    }
    return adler;
}

#endif
