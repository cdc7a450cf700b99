/* Timed work, epochs, reorgs, backups and recovery. */
#include "engine/api/handle.h"
#include "engine/epoch/pacing.h"
#include "engine/recovery/backup.h"
#include "engine/recovery/forward.h"
#include "engine/session/writer_session.h"
#include "engine/tree/reorg.h"

int hail_tick(hail_db *db)
{
    TRY(call_begin_maintenance(db));
    return timed_work(&db->session.epoch);
}

int hail_epoch(hail_db *db)
{
    TRY(call_begin_maintenance(db));
    struct epoch *epoch = &db->session.epoch;
    TRY(epoch_lock(epoch));
    int result = epoch_begin(epoch, EPOCH_REQUESTED);
    return epoch_unlock(epoch, result == HAIL_OK ? epoch_complete(epoch, 0) : result);
}

int hail_reorg(hail_db *db, hail_reorg_report *report)
{
    hail_reorg_report unwanted;
    report = report != NULL ? report : &unwanted;
    *report = (hail_reorg_report){0};
    TRY(call_begin_maintenance(db));
    return call_result(db, tree_reorg(&db->session.tree, report));
}

int hail_backup(hail_db *db, const char *backup_path)
{
    if (db == NULL)
        return HAIL_EINVAL;
    if (backup_path == NULL)
        return FAIL(os_of(db), HAIL_EINVAL, "the backup needs a path");
    TRY(call_check_no_transaction(db));
    TRY(call_begin_afresh(db));
    if (db->session.read_only && !db->session.region->is_private)
        return FAIL(os_of(db), HAIL_EREADONLY,
                    "%s is open for writing, so its backup takes a user who may write to it",
                    db->session.file.path);
    return back_up(&db->session.epoch, backup_path);
}

hail_recovery_report hail_last_recovery(const hail_db *db)
{
    return db != NULL ? db->session.recovery : (hail_recovery_report){0};
}

static int roll_forward(struct session *session, const char *backup_path, const char *original_path,
                        hail_recovery_limit limit, hail_recovery_report *report)
{
    const char *directory = session->options.journal_directory;
    session->options.journal_directory = NULL; /* it is the original's, not ours */
    session->read_only = false;
    TRY(hail_check_options(&session->options, &session->os.error));
    TRY(session_open_file(session, backup_path));
    TRY(writer_session_enter_alone(session));
    return recover_forward(&session->epoch, original_path, directory, limit, report);
}

int hail_roll_forward(const char *backup_path, const char *original_path,
                      const hail_recovery_limit *limit, const hail_options *options,
                      hail_recovery_report *report, hail_error *error)
{
    hail_recovery_report unwanted;
    report = report != NULL ? report : &unwanted;
    *report = (hail_recovery_report){0};
    if (backup_path == NULL || original_path == NULL)
        return FAIL_INTO(error, HAIL_EINVAL, "the paths of the backup and the original are needed");
    hail_db *db = NULL;
    TRY(handle_new(options, &db, error));
    int result = roll_forward(&db->session, backup_path, original_path,
                              limit != NULL ? *limit : (hail_recovery_limit){0}, report);
    return handle_free(db, result, error);
}
