#include "io/system.h"

#ifdef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>
#include <windows.h>

#include <aclapi.h>

struct wide_path {
    wchar_t text[VTKP_LONGEST_PATH];
};

/* A path that cannot be converted becomes empty, which names no file. */
static const wchar_t *widen(const char *path, struct wide_path *wide)
{
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text,
                             VTKP_LONGEST_PATH))
        wide->text[0] = L'\0';
    return wide->text;
}

static bool narrow(const wchar_t *wide, char path[VTKP_LONGEST_PATH])
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, VTKP_LONGEST_PATH, NULL, NULL) > 0;
}

static int outcome(bool has_succeeded)
{
    static const struct {
        DWORD code;
        int number;
    } causes[] = {
        { ERROR_FILE_NOT_FOUND, ENOENT }, { ERROR_PATH_NOT_FOUND, ENOENT },
        { ERROR_INVALID_NAME, EINVAL },   { ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG },
        { ERROR_FILE_EXISTS, EEXIST },    { ERROR_ALREADY_EXISTS, EEXIST },
        { ERROR_ACCESS_DENIED, EACCES },  { ERROR_SHARING_VIOLATION, EBUSY },
        { ERROR_DISK_FULL, ENOSPC },      { ERROR_HANDLE_DISK_FULL, ENOSPC },
        { ERROR_BROKEN_PIPE, EPIPE },     { ERROR_NO_DATA, EPIPE },
        { ERROR_WRITE_PROTECT, EROFS },   { ERROR_NOT_ENOUGH_MEMORY, ENOMEM },
    };
    if (has_succeeded)
        return 0;
    DWORD code = GetLastError();
    for (size_t i = 0; i < VTKP_COUNT_OF(causes); i++)
        if (causes[i].code == code)
            return causes[i].number;
    return EIO;
}

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor); /* NOLINT(performance-no-int-to-ptr) */
}

static int take_handle(HANDLE handle, int *descriptor)
{
    *descriptor = -1;
    if ((intptr_t)handle == -1)
        return outcome(false);
    *descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    if (*descriptor >= 0)
        return 0;
    CloseHandle(handle);
    return EMFILE;
}

/* Others may go on reading, writing and replacing the file, as under POSIX. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition,
                          SECURITY_ATTRIBUTES *security)
{
    struct wide_path wide;
    return CreateFileW(widen(path, &wide), access,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, security,
                       disposition, FILE_FLAG_BACKUP_SEMANTICS /* folders too */, NULL);
}

static int open_as(const char *path, DWORD access, DWORD disposition, int *descriptor)
{
    return take_handle(open_handle(path, access, disposition, NULL), descriptor);
}

int vtkp_os_open(const char *path, enum vtkp_opening opening, int *descriptor)
{
    /* Only pipes and devices are opened to be truncated, and they need not be. */
    return open_as(path, opening == VTKP_TO_READ ? GENERIC_READ : GENERIC_WRITE,
                   opening == VTKP_TO_CREATE ? CREATE_NEW : OPEN_EXISTING, descriptor);
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

int64_t vtkp_os_file_time(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (int64_t)joined(now.dwHighDateTime, now.dwLowDateTime);
}

int vtkp_os_examine_open(int descriptor, struct vtkp_file_facts *facts)
{
    BY_HANDLE_FILE_INFORMATION file;
    *facts = (struct vtkp_file_facts){ .kind = VTKP_STREAM };
    if (GetFileType(handle_of(descriptor)) != FILE_TYPE_DISK)
        return 0;
    if (!GetFileInformationByHandle(handle_of(descriptor), &file))
        return outcome(false);
    *facts = (struct vtkp_file_facts){
        .kind = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? VTKP_FOLDER : VTKP_REGULAR_FILE,
        .identity = { file.dwVolumeSerialNumber, joined(file.nFileIndexHigh, file.nFileIndexLow) },
        .size = (int64_t)joined(file.nFileSizeHigh, file.nFileSizeLow),
        .modified = (int64_t)joined(file.ftLastWriteTime.dwHighDateTime,
                                    file.ftLastWriteTime.dwLowDateTime),
        .names = file.nNumberOfLinks,
    };
    return 0;
}

int vtkp_os_examine(const char *path, struct vtkp_file_facts *facts)
{
    *facts = (struct vtkp_file_facts){ .size = 0 };
    int descriptor, number = open_as(path, 0, OPEN_EXISTING, &descriptor);
    if (number != 0)
        return number;
    number = vtkp_os_examine_open(descriptor, facts);
    (void)_close(descriptor);
    return number;
}

int vtkp_os_check_writable(const char *path)
{
    struct wide_path wide;
    return _waccess(widen(path, &wide), W_OK) == 0 ? 0 : errno;
}

bool vtkp_os_real_path(const char *path, char real[VTKP_LONGEST_PATH])
{
    struct wide_path wide;
    int descriptor;
    if (open_as(path, 0, OPEN_EXISTING, &descriptor) != 0)
        return false;
    DWORD length =
        GetFinalPathNameByHandleW(handle_of(descriptor), wide.text, VTKP_LONGEST_PATH, 0);
    (void)_close(descriptor);
    return length > 0 && length < VTKP_LONGEST_PATH && narrow(wide.text, real);
}

bool vtkp_os_link_target(const char *path, char target[VTKP_LONGEST_PATH])
{
    struct wide_path wide;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(widen(path, &wide), &entry);
    return (intptr_t)search != -1 && FindClose(search) &&
           entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           entry.dwReserved0 == IO_REPARSE_TAG_SYMLINK && vtkp_os_real_path(path, target);
}

bool vtkp_os_working_folder(char folder[VTKP_LONGEST_PATH])
{
    struct wide_path wide;
    DWORD length = GetCurrentDirectoryW(VTKP_LONGEST_PATH, wide.text);
    return length > 0 && length < VTKP_LONGEST_PATH && narrow(wide.text, folder);
}

int vtkp_os_rename(const char *from, const char *to)
{
    struct wide_path old_name, new_name;
    return outcome(MoveFileExW(widen(from, &old_name), widen(to, &new_name),
                               MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
}

void vtkp_os_remove_file(const char *path)
{
    struct wide_path wide;
    DeleteFileW(widen(path, &wide));
}

int vtkp_os_hard_link(const char *from, const char *to)
{
    struct wide_path old_name, new_name;
    bool is_made = CreateHardLinkW(widen(to, &new_name), widen(from, &old_name), NULL);
    /* This is how a file system without hard links answers. */
    return !is_made && GetLastError() == ERROR_INVALID_FUNCTION ? EPERM : outcome(is_made);
}

int vtkp_os_make_folder(const char *path)
{
    struct wide_path wide;
    return outcome(CreateDirectoryW(widen(path, &wide), NULL));
}

void vtkp_os_remove_empty_folder(const char *path)
{
    struct wide_path wide;
    RemoveDirectoryW(widen(path, &wide));
}

/* Renaming has written through. */
int vtkp_os_flush_folder(const char *path VTKP_UNUSED)
{
    return 0;
}

void vtkp_os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    char text[VTKP_LONGEST_PATH];
    struct wide_path pattern;
    WIN32_FIND_DATAW entry;
    if (snprintf(text, sizeof text, "%s/*", path) >= (int)sizeof text)
        return;
    HANDLE search = FindFirstFileW(widen(text, &pattern), &entry);
    if ((intptr_t)search == -1)
        return;
    do
        if (narrow(entry.cFileName, text))
            visit(user, text);
    while (FindNextFileW(search, &entry));
    FindClose(search);
}

FILE *vtkp_os_read_stream(const char *path)
{
    struct wide_path wide;
    return _wfopen(widen(path, &wide), L"rb");
}

/* The file is created with the model's ACL, and with its owner and group if the process may. */
int vtkp_os_create_replacement(const char *path, const char *model, int *descriptor)
{
    struct wide_path wide;
    SECURITY_ATTRIBUTES security = { sizeof security, NULL, FALSE };
    DWORD code = GetNamedSecurityInfoW(widen(model, &wide), SE_FILE_OBJECT,
                                       OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION |
                                           DACL_SECURITY_INFORMATION,
                                       NULL, NULL, NULL, NULL, &security.lpSecurityDescriptor);
    if (code == ERROR_ACCESS_DENIED)
        return EACCES;
    /* A file system without ACLs gives no descriptor, and needs none. */
    HANDLE handle = open_handle(path, GENERIC_WRITE, CREATE_NEW, &security);
    if ((intptr_t)handle == -1 &&
        (GetLastError() == ERROR_INVALID_OWNER || GetLastError() == ERROR_INVALID_PRIMARY_GROUP)) {
        LocalFree(security.lpSecurityDescriptor);
        if (GetNamedSecurityInfoW(wide.text, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL,
                                  NULL, NULL, &security.lpSecurityDescriptor) != ERROR_SUCCESS)
            return EACCES;
        handle = open_handle(path, GENERIC_WRITE, CREATE_NEW, &security);
    }
    int number = take_handle(handle, descriptor);
    LocalFree(security.lpSecurityDescriptor);
    return number;
}

/* Creating the file has done this. */
int vtkp_os_copy_access(int descriptor VTKP_UNUSED, const char *model VTKP_UNUSED,
                        const struct vtkp_file_facts *facts VTKP_UNUSED,
                        const struct vtkp_allocator *allocator VTKP_UNUSED)
{
    return 0;
}

bool vtkp_os_can_seek(int descriptor)
{
    return GetFileType(handle_of(descriptor)) == FILE_TYPE_DISK;
}

static OVERLAPPED at(int64_t position)
{
    OVERLAPPED place = { 0 };
    place.Offset = (DWORD)position;
    place.OffsetHigh = (DWORD)((uint64_t)position >> 32);
    return place;
}

int vtkp_os_read(int descriptor, void *bytes, size_t size, int64_t position, size_t *done)
{
    OVERLAPPED place = at(position);
    DWORD count = 0;
    int number = outcome(ReadFile(handle_of(descriptor), bytes, (DWORD)size, &count, &place) ||
                         GetLastError() == ERROR_HANDLE_EOF);
    *done = count;
    return number;
}

/* The position -1 is the file's end, wherever other writes have left its pointer. */
int vtkp_os_write(int descriptor, const void *bytes, size_t size, int64_t position, size_t *done)
{
    OVERLAPPED place = at(VTKP_MAX(position, -1));
    DWORD count = 0;
    int number = outcome(WriteFile(handle_of(descriptor), bytes, (DWORD)size, &count,
                                   vtkp_os_can_seek(descriptor) ? &place : NULL));
    *done = count;
    return number;
}

/* Windows gathers only whole pages, and only past its cache. The caller writes what is left. */
int vtkp_os_append_two(int descriptor, const void *first, size_t first_size,
                       const void *second VTKP_UNUSED, size_t second_size VTKP_UNUSED, size_t *done)
{
    return vtkp_os_write(descriptor, first, first_size, -1, done);
}

int vtkp_os_truncate(int descriptor, int64_t size)
{
    return _chsize_s(descriptor, size);
}

int vtkp_os_flush(int descriptor)
{
    return outcome(!vtkp_os_can_seek(descriptor) || FlushFileBuffers(handle_of(descriptor)));
}

/* Calls on one handle take turns, so a flush would hold up the writes. The last one does it all. */
int vtkp_os_flush_data(int descriptor VTKP_UNUSED)
{
    return 0;
}

int vtkp_os_close(int descriptor)
{
    return _close(descriptor) == 0 ? 0 : errno;
}

void *vtkp_os_map(FILE *file, size_t size)
{
    HANDLE mapping = CreateFileMappingW(handle_of(_fileno(file)), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    void *bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return bytes;
}

void vtkp_os_unmap(void *bytes, size_t size VTKP_UNUSED)
{
    UnmapViewOfFile(bytes);
}

int64_t vtkp_os_size_limit(void)
{
    return INT64_MAX;
}

/* A file that is not shared cannot be opened again, and the system removes it even after a kill. */
int vtkp_os_lock(const char *path, struct vtkp_os_lock *lock)
{
    struct wide_path wide;
    *lock = (struct vtkp_os_lock){ .descriptor = -1 };
    return take_handle(CreateFileW(widen(path, &wide), GENERIC_WRITE, 0, NULL, OPEN_ALWAYS,
                                   FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, NULL),
                       &lock->descriptor);
}

void vtkp_os_unlock(const char *path VTKP_UNUSED, const struct vtkp_os_lock *lock)
{
    (void)_close(lock->descriptor);
}
#endif
