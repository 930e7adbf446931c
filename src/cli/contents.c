#include "cli/contents.h"

#include <math.h>
#include <string.h>

const char *const place_names[] = { "point", "cell", "field", "geometry" };

struct array_facts facts_of(vtkp_reader *reader, int64_t array)
{
    return (struct array_facts){ vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array),
                                 (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_PLACE, array),
                                 (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_TYPE, array),
                                 (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, array),
                                 vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, array) };
}

double number_of(vtkp_reader *reader, int fact, int64_t index)
{
    if (fact >= VTKP_QUERY_ORIGIN)
        return vtkp_query_real(reader, fact, index);
    int64_t whole = vtkp_query_int(reader, fact, index);
    return whole == VTKP_NO_ANSWER ? (double)NAN : (double)whole;
}

bool is_collection(vtkp_reader *reader)
{
    const char *kind = vtkp_query_text(reader, VTKP_QUERY_KIND, 0);
    return strcmp(kind, "Collection") == 0 || strcmp(kind, "vtkMultiBlockDataSet") == 0;
}

bool has_file(vtkp_reader *reader, int64_t part)
{
    return vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part) != NULL;
}

int outcome_of(const vtkp_context *context, int status)
{
    if (status == VTKP_OK)
        return SUCCEEDED;
    /* A message of the library may end by advising an option. The command names its flag
     * instead. */
    static const struct {
        const char *option, *flag;
    } advice[] = { { "set skip-unreadable=on", "add --skip-unreadable" },
                   { "set create-folders=on", "add --create-folders" } };
    const char *message = vtkp_message(context), *flag = "";
    size_t length = strlen(message);
    for (size_t i = 0; i < VTKP_COUNT_OF(advice) && !*flag; i++) {
        const size_t tail = strlen(advice[i].option);
        if (length >= tail && strcmp(message + length - tail, advice[i].option) == 0) {
            length -= tail;
            flag = advice[i].flag;
        }
    }
    return complain(status == VTKP_ERROR_ARGUMENT ? WRONG_USAGE : FAILED, "%.*s%s", (int)length,
                    message, flag);
}
