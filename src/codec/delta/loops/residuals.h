/* Residuals as heads, overflows and planes of bytes. */

TARGET VTKP_INLINE uint64_t NAMED(find_escapes)(const uint8_t *loose, int bits)
{
#if HAS_AVX2
    return vtkp_find_byte_avx2(loose, (uint8_t)((1 << bits) - 1));
#else
    return vtkp_find_byte(loose, (uint8_t)((1 << bits) - 1));
#endif
}

TARGET static int64_t NAMED(split)(const void *in, int64_t count, int bits, uint8_t *heads,
                                   void *out, uint64_t *joined)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t loose[VTKP_HEAD_BATCH + VTKP_HEAD_GROUP];
    const WORD *residuals = in, escape = (WORD)((1 << bits) - 1);
    WORD *overflows = out, all = 0;
    int64_t listed = bits == 0 ? count : 0;
    for (int64_t i = 0; i < listed; i++)
        all |= residuals[i];
    int64_t left = count - listed;
#if HAS_AVX2 && WORD_BITS < 64
    for (; left >= VTKP_HEAD_GROUP; left -= VTKP_HEAD_GROUP) {
        for (size_t at = 0; at < VTKP_HEAD_GROUP; at += VTKP_CACHE_LINE / sizeof(WORD))
            vtkp_prefetch_ahead(residuals + at);
        for (uint64_t found = vtkp_make_heads_avx2(residuals, sizeof(WORD), bits, heads); found;
             found &= found - 1)
            all |= overflows[listed++] = (WORD)(residuals[vtkp_trailing_zeros(found)] - escape);
        residuals += VTKP_HEAD_GROUP;
        heads += vtkp_head_bytes(VTKP_HEAD_GROUP, bits);
    }
#endif
    for (; left > 0; left -= VTKP_HEAD_BATCH) {
        const int64_t batch = VTKP_MIN(left, VTKP_HEAD_BATCH);
        for (int64_t i = 0; i < batch; i++) {
            WORD head = VTKP_MIN(residuals[i], escape);
            loose[i] = (uint8_t)head;
        }
        memset(loose + batch, 0, VTKP_HEAD_GROUP);
        for (int64_t i = 0; i < batch; i += VTKP_HEAD_GROUP)
            for (uint64_t found = NAMED(find_escapes)(loose + i, bits); found; found &= found - 1)
                all |= overflows[listed++] =
                    (WORD)(residuals[i + vtkp_trailing_zeros(found)] - escape);
        vtkp_pack_heads(CPU, loose, batch, bits, heads);
        residuals += batch;
        heads += vtkp_head_bytes(batch, bits);
    }
    *joined |= all;
    return listed;
}

TARGET static void NAMED(join)(const uint8_t *heads, const void *in, int64_t count, int bits,
                               void *out)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_HEAD_BATCH + VTKP_HEAD_GROUP];
    const WORD *overflows = in;
    WORD *restrict residuals = out;
    for (int64_t left = count; left > 0; left -= VTKP_HEAD_BATCH) {
        const int64_t batch = VTKP_MIN(left, VTKP_HEAD_BATCH);
        const uint8_t *loose = vtkp_unpack_heads(CPU, heads, batch, bits, buffer);
        memset(buffer + batch, 0, VTKP_HEAD_GROUP);
        for (int64_t i = 0; i < batch; i++)
            residuals[i] = loose[i];
        for (int64_t i = 0; overflows && i < batch; i += VTKP_HEAD_GROUP)
            for (uint64_t found = NAMED(find_escapes)(loose + i, bits); found; found &= found - 1)
                residuals[i + vtkp_trailing_zeros(found)] += *overflows++;
        residuals += batch;
        heads += vtkp_head_bytes(batch, bits);
    }
}

TARGET static void NAMED(to_planes)(const void *in, int64_t count, int planes,
                                    uint8_t *restrict out)
{
    const WORD *words = in;
    /* For more planes it is quicker to split all bytes at once. */
    if (planes > 2 && !VTKP_BIG_ENDIAN) {
        vtkp_shuffle(CPU, sizeof(WORD), in, (size_t)count, out);
        return;
    }
    for (int plane = 0; plane < planes; plane++)
        for (int64_t i = 0; i < count; i++)
            out[plane * count + i] = (uint8_t)(words[i] >> 8 * plane);
}

TARGET static void NAMED(from_planes)(const uint8_t *bytes, int64_t count, int planes, void *out)
{
    for (int64_t first = 0; first < count; first += VTKP_HEAD_BATCH) {
        WORD *restrict words = (WORD *)out + first;
        const int64_t batch = VTKP_MIN(count - first, VTKP_HEAD_BATCH);
        memset(words, 0, (size_t)batch * sizeof(WORD));
        for (int plane = 0; plane < planes; plane++)
            for (int64_t i = 0; i < batch; i++)
                words[i] |= (WORD)((WIDE)bytes[plane * count + first + i] << 8 * plane);
    }
}
