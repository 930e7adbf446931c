#include <vtkpress/vtkpress.h>

#define SPELL(major, minor, patch) #major "." #minor "." #patch
#define SPELL_VALUES(major, minor, patch) SPELL(major, minor, patch)

const char *vtkp_version(void)
{
    return SPELL_VALUES(VTKP_VERSION_MAJOR, VTKP_VERSION_MINOR, VTKP_VERSION_PATCH);
}
