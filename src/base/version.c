#include <vtkpress/vtkpress.h>

#define FORMAT(major, minor, patch) #major "." #minor "." #patch
#define FORMAT_VALUES(major, minor, patch) FORMAT(major, minor, patch)

const char *vtkp_version(void)
{
    return FORMAT_VALUES(VTKP_VERSION_MAJOR, VTKP_VERSION_MINOR, VTKP_VERSION_PATCH);
}
