#include "tools/program/lesson/film/caption.h"

static const struct caption at_work[NOTE_REDONE + 1] = {
    [NOTE_LOADED] = {"miss", "A miss: BLOCK is read from the file into the pool."},
    [NOTE_IMAGE_JOURNALED] = {"image", "This is the first change to BLOCK since the epoch, so its "
                                       "old image goes into the journal buffer. That is the undo."},
    [NOTE_JOURNALED] = {"record", "The update's record goes into the journal buffer. That is the "
                                  "redo. The leaf, BLOCK, is latched and still unchanged."},
    [NOTE_CHANGED] =
        {"change",
         "Now BLOCK changes, in the pool. It is dirty, and its stamp is the record's position."},
    [NOTE_DEEPENED] =
        {"split",
         "The root is full. Its entries move down into BLOCK, and the tree gains a level."},
    [NOTE_SPLIT] =
        {"split", "The leaf is full, so it is split: its lower keys go to BLOCK, and its parent "
                  "gets a separator. No record describes this; recovery would make its own split."},
    [NOTE_JOURNAL_WRITTEN] = {"journal write", "All that is in the journal buffer is written, as "
                                               "one batch. It is only in the page cache."},
    [NOTE_JOURNAL_SYNCED] = {"journal sync", "The journal is synced. This is the commit point for "
                                             "every record in it, whoever made them."},
    [NOTE_WRITTEN] = {"block write", "The journal is durable past the stamps, so BLOCK may be "
                                     "written in place. That too reaches only the page cache."},
    [NOTE_EPOCH_BEGUN] =
        {"epoch", "An epoch begins. Its record marks a position, and the dirty blocks are listed."},
    [NOTE_FILE_SYNCED] = {"file sync",
                          "The database file is synced. Its header still names the epoch before."},
    [NOTE_EPOCH_RECORDED] =
        {"header",
         "The header now names this epoch's position, and is synced. Recovery would start here."},
};

static const struct caption in_recovery[NOTE_REDONE + 1] = {
    [NOTE_JOURNAL_READ] = {"read",
                           "The header says that the database was open, so recovery begins. It "
                           "reads the journal from the epoch, as far as the checksums hold."},
    [NOTE_RESTORED] =
        {"undo",
         "Undo: BLOCK gets back its first image since the epoch, whatever the file had there."},
    [NOTE_DEEPENED] = {"split", "To make room, recovery moves the root's entries down into BLOCK."},
    [NOTE_SPLIT] = {"split", "To make room, recovery makes a split of its own, into BLOCK."},
    [NOTE_REDONE] = {"redo", "Redo: the next put or delete after the epoch is made again."},
    [NOTE_EPOCH_RECORDED] = {"header", "An epoch writes the result, and the header names it. Until "
                                       "now, another cut would only have begun recovery again."},
};

struct caption caption_for(enum hail_note_kind note, bool is_recovering)
{
    return is_recovering ? in_recovery[note] : at_work[note];
}
