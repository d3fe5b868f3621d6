#include "store/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/text.h"

#define GZIP_MAGIC "\x1F\x8B"

enum {
    LARGEST_IN_MEMORY = 128 << 20,
    PIPE_CHUNK = 1 << 20,
    /* Past this, a gzip'd file is left for the user to unpack. */
    GZIP_LEAST_ROOM = 1 << 20,
    GZIP_GREATEST_RATIO = 32,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static const struct archive {
    size_t offset;
    const char *magic, *name, *command;
} archives[] = {
    {0, "PK\x03\x04", "a zip archive", "unzip"},   {257, "ustar", "a tar archive", "tar xf"},
    {0, GZIP_MAGIC, "packed with gzip", "gunzip"}, {0, "\3757zXZ", "packed with xz", "unxz"},
    {0, "BZh", "packed with bzip2", "bunzip2"},    {0, "7z\xBC\xAF", "a 7-Zip archive", "7z x"},
};

/* It outlives every pool, since it cannot be read again. */
struct drained_pipe {
    struct drained_pipe *next;
    dev_t device;
    ino_t inode;
    size_t size;
    char data[];
};

static struct drained_pipe *drained_pipes;

static struct drained_pipe *drain(int descriptor)
{
    struct drained_pipe *pipe = NULL;
    ssize_t length;
    size_t size = 0;
    do {
        pipe = realloc(pipe, sizeof *pipe + roundup(size, PIPE_CHUNK) + PIPE_CHUNK);
        if (!pipe)
            die_out_of_memory();
        errno = EFBIG;
        length = size > LARGEST_IN_MEMORY ? -1 : read(descriptor, pipe->data + size, PIPE_CHUNK);
        size += (size_t)MAX(length, 0);
    } while (length > 0 || (length < 0 && errno == EINTR));
    if (length < 0) {
        free(pipe);
        return NULL;
    }
    pipe->size = size;
    return pipe;
}

static bool read_pipe(const char *path, const struct stat *status, struct input *input)
{
    struct drained_pipe *pipe = drained_pipes;
    while (pipe && (pipe->device != status->st_dev || pipe->inode != status->st_ino))
        pipe = pipe->next;
    if (!pipe) {
        int descriptor = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY);
        if (descriptor < 0)
            return false;
        pipe = drain(descriptor);
        close(descriptor);
        if (!pipe)
            return false;
        *pipe = (struct drained_pipe){drained_pipes, status->st_dev, status->st_ino, pipe->size};
        drained_pipes = pipe;
    }
    *input = (struct input){.data = pipe->data, .size = pipe->size};
    return true;
}

static bool read_bytes(const char *path, struct input *input)
{
    struct stat status;
    bool is_standard_input = text_equal(path, "-");
    if ((is_standard_input ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return false;
    if (S_ISFIFO(status.st_mode) || (is_standard_input && !S_ISCHR(status.st_mode)))
        return read_pipe(path, &status, input);
    struct mapping file;
    errno = EINVAL;
    if (is_standard_input || !disk_map(path, &file))
        return false;
    *input = (struct input){file.data, file.size, true, file};
    return true;
}

static bool has_magic(const struct input *input, size_t offset, const char *magic)
{
    return input->size >= offset + strlen(magic) &&
           memcmp((const char *)input->data + offset, magic, strlen(magic)) == 0;
}

/* A cut file gives what it holds, which then reads as a cut trace. */
static void gunzip(struct input *input)
{
    size_t room = MIN(GZIP_LEAST_ROOM + GZIP_GREATEST_RATIO * input->size, LARGEST_IN_MEMORY);
    unsigned char *unpacked = pool_alloc(room);
    z_stream stream = {.next_in = (Bytef *)input->data,
                       .avail_in = (uInt)MIN(input->size, room),
                       .next_out = unpacked,
                       .avail_out = (uInt)room};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        die_out_of_memory();
    inflate(&stream, Z_FINISH);
    if (stream.avail_out && stream.total_out && stream.total_in == input->size)
        *input = (struct input){unpacked, stream.total_out, false, input->file};
    inflateEnd(&stream);
}

const char *input_open(const char *path, struct input *input)
{
    if (read_bytes(path, input)) {
        if (has_magic(input, 0, GZIP_MAGIC))
            gunzip(input);
        return NULL;
    }
    if (errno == EFBIG)
        return text_format("%s gives more than the limit of %d MiB for a pipe: save it as a file",
                           path, LARGEST_IN_MEMORY >> 20);
    return text_format("cannot read %s: %s", path,
                       errno == EINVAL ? "it is not a regular file or a pipe" : strerror(errno));
}

void input_close(struct input *input)
{
    disk_unmap(&input->file);
}

const char *input_unpacking_advice(const char *path, const struct input *input)
{
    array_each (archive, archives)
        if (has_magic(input, archive->offset, archive->magic))
            return text_format("is %s: unpack it with `%s %s`", archive->name, archive->command,
                               escape_for_shell(path));
    return NULL;
}
