/* The ten numeric types. */
#ifndef VTKP_ARRAY_TYPE_H
#define VTKP_ARRAY_TYPE_H

#include "base/error.h"

/* The names are in the order of the types' numbers. */
#define VTKP_SHORT_TYPE_NAMES "i8|u8|i16|u16|i32|u32|i64|u64|f32|f64"

VTKP_INLINE bool vtkp_is_type(int type)
{
    return type >= VTKP_INT8 && type <= VTKP_FLOAT64;
}

VTKP_INLINE int vtkp_check_type(int type, struct vtkp_error *error)
{
    return vtkp_is_type(type) ? VTKP_OK : VTKP_REFUSE(error, "unknown type %d", type);
}

VTKP_INLINE bool vtkp_is_integer_type(int type)
{
    return type < VTKP_FLOAT32;
}

VTKP_INLINE int vtkp_type_size(int type)
{
    static const uint8_t sizes[] = { 0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8 };
    return sizes[type];
}

VTKP_INLINE bool vtkp_is_signed(int type)
{
    return type % 2 == VTKP_INT8 % 2;
}

/* These give the limits of an integer type, as far as an int64_t can hold them. */
VTKP_INLINE int64_t vtkp_most_integer(int type)
{
    return INT64_MAX >> VTKP_MAX(63 - 8 * vtkp_type_size(type) + vtkp_is_signed(type), 0);
}

VTKP_INLINE int64_t vtkp_least_integer(int type)
{
    return vtkp_is_signed(type) ? -vtkp_most_integer(type) - 1 : 0;
}

/* Returns VTK's name for the type. */
VTKP_INLINE const char *vtkp_type_name(int type)
{
    static const char *const names[] = { "",        "Int8",   "UInt8", "Int16",  "UInt16",
                                         "Int32",   "UInt32", "Int64", "UInt64", "Float32",
                                         "Float64", "String", "Bit" };
    return names[type];
}

VTKP_INLINE int vtkp_stored_type(int type, int64_t store)
{
    return type == VTKP_FLOAT64 && store == VTKP_STORE_FLOAT32 ? VTKP_FLOAT32 : type;
}

#define VTKP_LOAD_AS(c_type, from) (*(c_type *)memcpy(&(c_type){ 0 }, from, sizeof(c_type)))

/* A UInt64 above INT64_MAX comes back negative. */
VTKP_INLINE int64_t vtkp_load_integer(int type, const void *from)
{
    switch (type) {
    case VTKP_INT8:
        return VTKP_LOAD_AS(int8_t, from);
    case VTKP_UINT8:
        return VTKP_LOAD_AS(uint8_t, from);
    case VTKP_INT16:
        return VTKP_LOAD_AS(int16_t, from);
    case VTKP_UINT16:
        return VTKP_LOAD_AS(uint16_t, from);
    case VTKP_INT32:
        return VTKP_LOAD_AS(int32_t, from);
    case VTKP_UINT32:
        return VTKP_LOAD_AS(uint32_t, from);
    default:
        return VTKP_LOAD_AS(int64_t, from);
    }
}

/* The type is Float32 or Float64. */
VTKP_INLINE double vtkp_load_real(int type, const void *from)
{
    return type == VTKP_FLOAT32 ? (double)VTKP_LOAD_AS(float, from) : VTKP_LOAD_AS(double, from);
}

/* Stores the low `size` bytes of a value, in the host's order. */
VTKP_INLINE void vtkp_store_integer(void *to, int size, uint64_t value)
{
    if (size == 1)
        *(uint8_t *)to = (uint8_t)value;
    else if (size == 2)
        memcpy(to, &(uint16_t){ (uint16_t)value }, 2);
    else if (size == 4)
        memcpy(to, &(uint32_t){ (uint32_t)value }, 4);
    else
        memcpy(to, &value, 8);
}

/* Turns `size` bytes of little-endian values into the host's byte order, in place. */
VTKP_INLINE void vtkp_to_host_order(uint8_t *values, size_t size, int type)
{
    if (VTKP_BIG_ENDIAN)
        vtkp_swap_bytes(values, values, size, (size_t)vtkp_type_size(type));
}

#endif
