/* Finds functions at run time. The HDF5 plugin links this; the library does not. */
#ifndef VTKP_BASE_LOADER_H
#define VTKP_BASE_LOADER_H

/* C lets a pointer to any function pass through this type. */
typedef void (*vtkp_any_function)(void);

/* Looks in the loaded library that holds `address`. Returns NULL if that exports no such name. */
vtkp_any_function vtkp_find_function(const void *address, const char *name);

#endif
