#include "tools/common/tree.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/memory.h"
#include "tools/common/os/survey.h"
#include "tools/common/set.h"

enum {
    OPEN_DIRECTORIES = 16
};

/* nftw passes its function nothing of ours. */
static struct walk {
    struct frd_tree *tree;
    struct frd_set linked; /* the files with several names that have been listed */
    bool has_filesystem;   /* on which a file was listed, so that it is known to store data */
    dev_t filesystem;
    const struct frd_watch *watch;
    struct frd_error *error;
} walk;

bool frd_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_listed(const struct stat *status)
{
    const uint64_t identity[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino};
    const uint32_t known = walk.linked.count;
    return status->st_nlink > 1 && frd_set_add(&walk.linked, identity, sizeof identity) < known;
}

static bool is_stored(const char *path, const struct stat *status)
{
    if (!walk.has_filesystem || walk.filesystem != status->st_dev) {
        walk.filesystem = status->st_dev;
        walk.has_filesystem = !frd_survey_path(path).is_special;
    }
    return walk.has_filesystem;
}

/* Returns 1 to stop. */
static int visit(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (!frd_watch_step(walk.watch, "listing", NAN, walk.error))
        return 1;
    if (kind == FTW_DNR || (kind == FTW_NS && errno != ENOENT))
        frd_error_set(walk.error, FRD_INVALID,
                      "%s: cannot look into it, so it is left out; run as a user who may", path);
    if (kind == FTW_F && S_ISREG(status->st_mode) && !is_listed(status) && is_stored(path, status))
        FRD_APPEND(walk.tree->paths, walk.tree->count) = frd_must(strdup(path));
    return 0;
}

bool frd_tree_list(struct frd_tree *tree, const char *directory, const struct frd_watch *watch,
                   struct frd_error *error)
{
    struct stat status;
    const bool is_link = lstat(directory, &status) == 0 && S_ISLNK(status.st_mode);
    const bool has_slash = directory[strlen(directory) - 1] == '/'; /* which nftw may drop */
    char *const resolved = is_link || has_slash ? realpath(directory, NULL) : NULL;

    walk = (struct walk){tree, .watch = watch, .error = error};
    if (((is_link || has_slash) && resolved == NULL) ||
        nftw(resolved != NULL ? resolved : directory, visit, OPEN_DIRECTORIES, FTW_PHYS) < 0)
        frd_error_set(error, FRD_INVALID, "%s: cannot list it: %s", directory, strerror(errno));
    frd_set_free(&walk.linked);
    free(resolved);
    return error->status == FRD_OK;
}

void frd_tree_free(struct frd_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        free(tree->paths[i]);
    free(tree->paths);
}
