#include "facts/packages/receipt.h"

#include <nettle/base16.h>
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <string.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "knowledge/components.h"
#include "os/disk.h"

enum {
    CHEAP_TO_HASH = 4 << 20,
    CLOCK_SLACK_SECONDS = 60,
};

struct receipt *receipts_add(receipt_list *receipts, struct package *package)
{
    struct receipt *receipt = NEW(struct receipt);
    receipt->package = package;
    list_push(receipts, receipt);
    return receipt;
}

static int64_t installed_ns(const struct receipt *receipt)
{
    return identity_of(receipt->package->record).modified_ns;
}

static enum claim_state state_by_size(const struct receipt *receipt, const char *path, int64_t size)
{
    if (!receipt->size.known)
        return CLAIM_UNCHECKED;
    if (receipt->size.value == size)
        return CLAIM_MATCHES;
    /* conda pads the path that it writes into a binary; in text it changes the size. */
    return receipt->is_rewritten && !library_stem(path) ? CLAIM_UNCHECKED : CLAIM_DIFFERS;
}

static bool is_contested(const receipt_list *receipts, const struct receipt *receipt)
{
    list_each (other, receipts)
        if (other != receipt && other->state != CLAIM_DIFFERS &&
            !text_equal(other->digest, receipt->digest))
            return true;
    return false;
}

/* Copying an environment also makes its files newer, so a size that matches vouches for all but
 * small files, whose size tends to stay the same from one release to the next. */
static bool was_written_later(const struct receipt *receipt, const char *path,
                              struct file_identity file)
{
    return library_component(path) && (!receipt->size.known || file.size <= CHEAP_TO_HASH) &&
           file.modified_ns > installed_ns(receipt) + CLOCK_SLACK_SECONDS * NANOSECONDS_PER_SECOND;
}

static const char *digest_of(const char *path, const struct nettle_hash *hash)
{
    struct mapping file;
    if (!disk_map(path, &file))
        return NULL;
    void *context = pool_alloc(hash->context_size);
    uint8_t digest[SHA256_DIGEST_SIZE];
    hash->init(context);
    hash->update(context, file.size, file.data);
    hash->digest(context, hash->digest_size, digest);
    disk_unmap(&file);
    char *hex = pool_alloc(BASE16_ENCODE_LENGTH(sizeof digest) + 1);
    base16_encode_update(hex, hash->digest_size, digest);
    return hex;
}

static void check_digests(const receipt_list *receipts, const char *path, struct file_identity file)
{
    receipt_list suspects = {0};
    list_each (receipt, receipts)
        if (receipt->digest && receipt->state != CLAIM_DIFFERS &&
            (is_contested(receipts, receipt) || was_written_later(receipt, path, file)))
            list_push(&suspects, receipt);

    struct map digests = {0};
    list_each (receipt, &suspects) {
        bool is_md5 = strlen(receipt->digest) == BASE16_ENCODE_LENGTH((size_t)MD5_DIGEST_SIZE);
        const struct nettle_hash *hash = is_md5 ? &nettle_md5 : &nettle_sha256;
        if (!map_has(&digests, hash->name))
            map_put(&digests, hash->name, digest_of(path, hash));
        const char *digest = map_get(&digests, hash->name);
        if (text_equal(digest, receipt->digest))
            receipt->state = CLAIM_MATCHES;
        else if (digest) /* moving an environment rewrites the path again */
            receipt->state = receipt->is_rewritten ? CLAIM_UNCHECKED : CLAIM_DIFFERS;
    }
}

static bool is_better(const struct receipt *receipt, const struct receipt *best)
{
    static const int rank[] = {[CLAIM_DIFFERS] = 0, [CLAIM_UNCHECKED] = 1, [CLAIM_MATCHES] = 2};
    if (receipt->state != best->state)
        return rank[receipt->state] > rank[best->state];
    return installed_ns(receipt) >= installed_ns(best);
}

struct receipt *receipts_settle(const receipt_list *receipts, const char *path)
{
    struct file_identity file = identity_of(path);
    if (file.inode) {
        list_each (receipt, receipts)
            receipt->state = state_by_size(receipt, path, file.size);
        check_digests(receipts, path, file);
    }
    struct receipt *best = NULL;
    list_each (receipt, receipts)
        if (!best || is_better(receipt, best))
            best = receipt;
    return best;
}
