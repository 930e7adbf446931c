#include "read/xml/node.h"

#include "array/view.h"
#include "base/number.h"
#include "base/words.h"
#include "codec/ascii.h"

static const struct vtkp_node *first_from(const struct vtkp_node *node, const char *names)
{
    while (node && (node->kind != VTKP_ELEMENT ||
                    vtkp_find_word(names, node->text, strlen(node->text)) < 0))
        node = node->next;
    return node;
}

const struct vtkp_node *vtkp_child(const struct vtkp_node *node, const char *names)
{
    return node ? first_from(node->child, names) : NULL;
}

const struct vtkp_node *vtkp_sibling(const struct vtkp_node *node, const char *names)
{
    return node ? first_from(node->next, names) : NULL;
}

/* The recursion is as deep as the XML, which the parser limits. */
/* NOLINTNEXTLINE(misc-no-recursion) */
int vtkp_visit_array_nodes(const struct vtkp_node *node,
                           int (*visit)(void *state, const void *array), void *state)
{
    if (node->is_array)
        VTKP_TRY(visit(state, node));
    for (const struct vtkp_node *child = node->child; child; child = child->next)
        VTKP_TRY(vtkp_visit_array_nodes(child, visit, state));
    return VTKP_OK;
}

const char *vtkp_attribute(const struct vtkp_node *node, const char *name)
{
    for (const char **pair = node ? node->attributes : NULL; pair && *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

static int refuse_value(const struct vtkp_node *node, const char *name, const char *expected,
                        struct vtkp_error *error)
{
    return VTKP_FAIL(error, VTKP_ERROR_DATA, "%s=\"%.100s\" of <%.40s> is not %s", name,
                     vtkp_attribute(node, name), node->text, expected);
}

int vtkp_get_numbers(const struct vtkp_node *node, const char *name, int type, int count,
                     void *numbers, struct vtkp_error *error)
{
    static const char *const amounts[] = {
        [1] = "a number", [3] = "3 numbers", [6] = "6 whole numbers of 32 bits", [9] = "9 numbers"
    };
    const char *text = vtkp_attribute(node, name);
    bool is_sound = true;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (int64_t i = 0; text && is_sound && i < count; i++) {
        text += strspn(text, VTKP_BLANKS);
        size_t length = strcspn(text, VTKP_BLANKS);
        is_sound =
            vtkp_parse_value(type, text, length, (uint8_t *)numbers + i * vtkp_type_size(type));
        text += length;
    }
    vtkp_leave_default_arithmetic(&host);
    /* VTK ignores further numbers in a list, but a single one may go on, as in "1 000". */
    if (text && count == 1 && text[strspn(text, VTKP_BLANKS)])
        is_sound = false;
    return is_sound ? VTKP_OK : refuse_value(node, name, amounts[count], error);
}

int vtkp_get_count(const struct vtkp_node *node, const char *name, int64_t *count,
                   struct vtkp_error *error)
{
    if (vtkp_attribute(node, name) &&
        (vtkp_get_numbers(node, name, VTKP_INT64, 1, count, error) != VTKP_OK || *count < 0 ||
         *count > VTKP_LARGEST_ARRAY / 8))
        return refuse_value(node, name, "a count", error);
    return VTKP_OK;
}

int vtkp_get_optional_count(const struct vtkp_node *node, const char *name, int64_t *count,
                            struct vtkp_error *error)
{
    const char *text = vtkp_attribute(node, name);
    return text && text[strspn(text, VTKP_BLANKS)] ? vtkp_get_count(node, name, count, error)
                                                   : VTKP_OK;
}

int vtkp_get_choice(const struct vtkp_node *node, const char *name, const char *choices,
                    int *choice, struct vtkp_error *error)
{
    const char *text = vtkp_attribute(node, name);
    if (!text)
        return VTKP_OK;
    struct vtkp_word word = vtkp_trim(text, strlen(text));
    *choice = vtkp_find_word(choices, word.text, word.length);
    return *choice >= 0 ? VTKP_OK : refuse_value(node, name, choices, error);
}

int vtkp_get_type(const struct vtkp_node *array, int *type, struct vtkp_error *error)
{
    *type = -1;
    VTKP_TRY(vtkp_get_choice(
        array, "type",
        "Int8|UInt8|Int16|UInt16|Int32|UInt32|Int64|UInt64|Float32|Float64|String|Bit", type,
        error));
    *type += VTKP_INT8;
    return *type >= VTKP_INT8 ? VTKP_OK : VTKP_FAIL(error, VTKP_ERROR_DATA, "it has no type");
}

static bool get_bound(const struct vtkp_node *array, const char *name, double *bound)
{
    const char *text = vtkp_attribute(array, name);
    return text && vtkp_parse_real(text, strlen(text), bound) && !vtkp_is_before(*bound, 0);
}

struct vtkp_rounding vtkp_get_rounding(const struct vtkp_node *array)
{
    const char *name = vtkp_attribute(array, VTKP_MODE_ATTRIBUTE);
    for (int mode = VTKP_OPT_ABS_ERROR; name && mode <= VTKP_OPT_KEEP_BITS; mode++) {
        struct vtkp_rounding rounding = { .mode = mode };
        if (strcmp(name, vtkp_option_info(mode, VTKP_OPTION_NAME)) == 0 &&
            get_bound(array, VTKP_BOUND_ATTRIBUTE, &rounding.bound) &&
            (mode == VTKP_OPT_KEEP_BITS
                 ? !vtkp_is_before(VTKP_ALL_BITS, rounding.bound)
                 : get_bound(array, VTKP_MAX_ERROR_ATTRIBUTE, &rounding.max_error)))
            return rounding;
    }
    return (struct vtkp_rounding){ .mode = 0 };
}
