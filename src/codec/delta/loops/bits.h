/* Exact values as words that keep their order. An integer is itself. A float is its magnitude's
 * bits, all inverted if its sign is set. Each leaves out `shift` low bits, which are zero. */

/* Calls `function` with the type as a constant, so that each type gets a loop of its own. */
#if WORD_BITS == 64
#define FOR_TYPE(type, function, ...)                                                              \
    ((type) == VTKP_FLOAT64 ? function(VTKP_FLOAT64, __VA_ARGS__)                                  \
                            : function(VTKP_INT64, __VA_ARGS__))
#else
#define FOR_TYPE(type, function, ...)                                                              \
    ((type) == VTKP_INT8      ? function(VTKP_INT8, __VA_ARGS__)                                   \
     : (type) == VTKP_UINT8   ? function(VTKP_UINT8, __VA_ARGS__)                                  \
     : (type) == VTKP_INT16   ? function(VTKP_INT16, __VA_ARGS__)                                  \
     : (type) == VTKP_UINT16  ? function(VTKP_UINT16, __VA_ARGS__)                                 \
     : (type) <= VTKP_UINT32  ? function(VTKP_INT32, __VA_ARGS__)                                  \
     : (type) <= VTKP_UINT64  ? function(VTKP_INT64, __VA_ARGS__)                                  \
     : (type) == VTKP_FLOAT32 ? function(VTKP_FLOAT32, __VA_ARGS__)                                \
                              : function(VTKP_FLOAT64, __VA_ARGS__))
#endif

VTKP_INLINE uint64_t NAMED(join_bits_of)(int type, const uint8_t *values, int64_t count)
{
    const int size = vtkp_type_size(type);
    WORD joined = 0;
    for (int64_t i = 0; i < count; i++) {
        WORD word =
            (WORD)vtkp_load_integer(type == VTKP_FLOAT32 ? VTKP_INT32 : type, values + i * size);
        /* Negating keeps an integer's low zeros. */
        joined |= vtkp_is_integer_type(type) ? (word & TOP_BIT ? 0 - word : word) : word & ~TOP_BIT;
    }
    return joined;
}

TARGET static uint64_t NAMED(join_bits)(int type, const uint8_t *values, int64_t count)
{
    return FOR_TYPE(type, NAMED(join_bits_of), values, count);
}

VTKP_INLINE void NAMED(from_bits_of)(int type, int shift, const uint8_t *values, int64_t count,
                                     WORD *restrict words)
{
    const int size = vtkp_type_size(type);
    for (int64_t i = 0; i < count; i++) {
        if (size == 8) {
            uint64_t bits = VTKP_LOAD_AS(uint64_t, values + i * size), sign = 0 - (bits >> 63);
            words[i] =
                (WORD)((type == VTKP_FLOAT64 ? bits & INT64_MAX : bits ^ sign) >> shift ^ sign);
        } else {
            int32_t bits = (int32_t)vtkp_load_integer(type == VTKP_FLOAT32 ? VTKP_INT32 : type,
                                                      values + i * size);
            words[i] = (WORD)(type == VTKP_FLOAT32 ? (bits & INT32_MAX) >> shift ^ bits >> 31
                                                   : bits >> shift);
        }
    }
}

TARGET static void NAMED(from_bits)(int type, int shift, const uint8_t *values, int64_t count,
                                    void *words)
{
    FOR_TYPE(type, NAMED(from_bits_of), shift, values, count, words);
}

VTKP_INLINE void NAMED(to_bits_of)(int type, int shift, const SIGNED *words, int64_t count,
                                   uint8_t *restrict values)
{
    const int size = vtkp_type_size(type);
    for (int64_t i = 0; i < count; i++) {
        SIGNED sign = vtkp_is_integer_type(type) ? 0 : words[i] >> (WORD_BITS - 1);
        if (size == 8)
            vtkp_store_integer(values + i * size, size,
                               (uint64_t)(words[i] ^ sign) << shift | (uint64_t)sign << 63);
        else
            vtkp_store_integer(values + i * size, size,
                               (uint32_t)(words[i] ^ sign) << shift | (uint32_t)sign << 31);
    }
}

TARGET static void NAMED(to_bits)(int type, int shift, const void *words, int64_t count,
                                  uint8_t *values)
{
    FOR_TYPE(type, NAMED(to_bits_of), shift, words, count, values);
}

#undef FOR_TYPE
