/* A file that replaces another takes over who may use it. The kernel is the judge of that. */
#define _GNU_SOURCE /* setgroups */
#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

enum { OWNER = 61001, WRITER, GUEST, STRANGER };
enum { FILES_GROUP = 62001, WRITERS_GROUP, GUEST_GROUP, OTHER_GROUP };

struct user {
    uid_t id;
    gid_t group, second_group;
};

static void need(bool is_there, const char *what)
{
    if (is_there)
        return;
    print_message("skipped: %s\n", what);
    skip();
}

static void become(struct user user)
{
    assert_true(seteuid(0) == 0 && setgroups(1, &user.second_group) == 0 &&
                setegid(user.group) == 0 && seteuid(user.id) == 0);
}

static const struct user root = { 0, 0, 0 };

/* The ACL has the permissions of a mode, and those of a named user and a named group. */
static bool set_acl(const char *path, const char *name, unsigned mode, unsigned guest,
                    unsigned guest_group)
{
    const uint32_t entries[][3] = {
        { 0x01, mode >> 6 & 7, 0 },         { 0x02, guest, GUEST }, { 0x04, mode >> 3 & 7, 0 },
        { 0x08, guest_group, GUEST_GROUP }, { 0x10, 6, 0 },         { 0x20, mode & 7, 0 }
    };
    uint32_t words[1 + 2 * VTKP_COUNT_OF(entries)] = { 2 };
    for (size_t i = 0; i < VTKP_COUNT_OF(entries); i++) {
        words[1 + 2 * i] = entries[i][0] | entries[i][1] << 16;
        words[2 + 2 * i] = entries[i][2];
    }
    return setxattr(path, name, reordered(words, sizeof words, 4), sizeof words, 0) == 0;
}

static struct bytes attribute_of(const char *path, const char *name)
{
    enum { ROOM = 256 };
    char *value = test_memory(ROOM);
    return (struct bytes){ value, (size_t)VTKP_MAX(getxattr(path, name, value, ROOM), 0) };
}

static void make_old_file(const char *path, unsigned mode)
{
    (void)remove(path);
    save(path, "old");
    need(geteuid() == 0 && chown(path, OWNER, FILES_GROUP) == 0,
         "only root can give files to other users");
    assert_true(chmod(path, mode) == 0 && chmod(".", 0777) == 0);
    (void)removexattr(path, ACL);
}

static int write_image(const char *path)
{
    int status = vtkp_write(context, image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1)), path);
    return status == VTKP_OK ? vtkp_wait(context) : status;
}

static int write_series(const char *path)
{
    vtkp_series *series;
    int status = vtkp_series_create(context, path, &series);
    return status == VTKP_OK ? vtkp_series_close(series) : status;
}

static void replace_and_compare(const char *path, int (*replace)(const char *path))
{
    make_old_file(path, 0640);
    need(set_acl(path, ACL, 0640, 6, 4) && setxattr(path, "user.project", "wi\0nd", 5, 0) == 0 &&
             setxattr(path, "user.empty", "", 0, 0) == 0,
         "the file system has no ACLs or extended attributes");
    const struct bytes acl = attribute_of(path, ACL);
    struct stat old, now;
    assert_int_equal(stat(path, &old), 0);
    ASSERT_OK(replace(path));
    assert_int_equal(stat(path, &now), 0);
    assert_int_equal(count_in(contents_of(path), "<VTKFile"), 1);
    assert_true(now.st_uid == OWNER && now.st_gid == FILES_GROUP && now.st_mode == old.st_mode);
    assert_same(attribute_of(path, ACL), acl);
    assert_same(attribute_of(path, "user.project"), (struct bytes){ (char[]){ "wi\0nd" }, 5 });
    assert_int_equal(getxattr(path, "user.empty", NULL, 0), 0);
}

TEST(root_keeps_owner_group_acl_and_attributes)
{
    for (int i = 0; i < 4; i++) {
        disk.lacks_unnamed_files = i % 2;
        vtkp_set_int(context, VTKP_OPT_MODE, i / 2 ? VTKP_MODE_ASYNC : VTKP_MODE_SYNC);
        replace_and_compare("out.vti", write_image);
        replace_and_compare("run.pvd", write_series);
    }
}

/* Gives two bits for each of several users: whether it can open the file to read, and to write. */
static uint32_t rights_to(const char *path)
{
    static const struct user users[] = {
        { GUEST, OTHER_GROUP, OTHER_GROUP },      { GUEST, WRITERS_GROUP, FILES_GROUP },
        { STRANGER, OTHER_GROUP, OTHER_GROUP },   { STRANGER, FILES_GROUP, FILES_GROUP },
        { STRANGER, WRITERS_GROUP, OTHER_GROUP }, { STRANGER, GUEST_GROUP, OTHER_GROUP },
        { STRANGER, WRITERS_GROUP, FILES_GROUP }, { STRANGER, WRITERS_GROUP, GUEST_GROUP },
        { STRANGER, FILES_GROUP, GUEST_GROUP },
    };
    uint32_t rights = 0;
    for (size_t i = 0; i < 2 * VTKP_COUNT_OF(users); i++) {
        become(users[i / 2]);
        int file = open(path, i % 2 ? O_WRONLY : O_RDONLY);
        rights = rights << 1 | (file >= 0 && close(file) == 0);
    }
    become(root);
    return rights;
}

/* Returns false if the writer may not write the old file. */
static bool replace_as(struct user writer)
{
    const uint32_t before = rights_to("out.vti");
    become(writer);
    int status = write_image("out.vti"), again = write_image("out.vti");
    become(root);
    assert_int_equal(again, status);
    if (status != VTKP_OK) {
        ASSERT_FAILS(status, VTKP_ERROR_IO, strerror(EACCES));
        assert_string_equal(contents_of("out.vti").data, "old");
        return false;
    }
    struct stat now;
    assert_int_equal(stat("out.vti", &now), 0);
    bool keeps_group = writer.second_group == FILES_GROUP;
    assert_int_equal(now.st_gid, keeps_group ? FILES_GROUP : WRITERS_GROUP);
    const uint32_t after = rights_to("out.vti");
    assert_int_equal(keeps_group ? after : after | before, before);
    return true;
}

TEST(a_user_keeps_what_it_may_and_nobody_gains_access)
{
    enum { ROUNDS = 600 };
    static const struct user writers[] = { { WRITER, WRITERS_GROUP, FILES_GROUP },
                                           { WRITER, WRITERS_GROUP, GUEST_GROUP },
                                           { WRITER, WRITERS_GROUP, WRITERS_GROUP },
                                           { OWNER, WRITERS_GROUP, WRITERS_GROUP } };
    uint64_t seed = 5;
    int replaced = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t bits = random_below(&seed, 1 << 18);
        const unsigned mode = bits & 0666;
        /* The folder's default ACL must not reach the new file. */
        (void)removexattr(".", DEFAULT_ACL);
        make_old_file("out.vti", mode);
        need((!(bits >> 15 & 1) || set_acl("out.vti", ACL, mode, bits >> 9 & 6, bits >> 12 & 6)) &&
                 (!(bits >> 16 & 1) || set_acl(".", DEFAULT_ACL, 0666, 6, 6)),
             "the file system has no ACLs");
        disk.lacks_unnamed_files = bits >> 17;
        replaced += replace_as(writers[round % 4]);
    }
    assert_in_range(replaced, ROUNDS / 4, 3 * ROUNDS / 4);
}

TEST(another_hard_link_keeps_the_old_contents)
{
    save("out.vti", "old");
    assert_int_equal(link("out.vti", "copy.vti"), 0);
    ASSERT_OK(write_image("out.vti"));
    assert_int_equal(count_in(contents_of("out.vti"), "<VTKFile"), 1);
    assert_string_equal(contents_of("copy.vti").data, "old");
}

RUN_TESTS(LISTED(root_keeps_owner_group_acl_and_attributes),
          LISTED(a_user_keeps_what_it_may_and_nobody_gains_access),
          LISTED(another_hard_link_keeps_the_old_contents))
