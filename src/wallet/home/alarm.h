/* The fork alarm: its evidence, passing that on, and going on regardless. */
#pragma once

#include "store/forks.h"
#include "wallet/home/wallet.h"

enum {
    ALARM_FILE_MAX = 16 * 1024 * 1024
};

/* Starts as `{0}`. */
struct alarm {
    enum alarm_state state;
    struct digest circle;
    struct fork fork; /* unless the state is ALARM_NONE */
};

void alarm_clear(struct alarm *alarm);

/* The alarm of the home's circle, without the network. */
MUST_USE bool alarm_read(struct wallet *wallet, struct alarm *alarm, struct error *error);

/* Appends the evidence as a file: the link, the blocks that name the witnesses, and both rivals. */
MUST_USE bool alarm_export(struct wallet *wallet, struct buf *file, struct error *error);

/*
 * Checks such a file by its own link, and gives the fork, or ERROR_BAD_EVIDENCE. If
 * it is about the home's circle, it must hold by today's office too, and then raises the alarm.
 */
MUST_USE bool alarm_check(struct wallet *wallet, const struct buf *file, struct patience patience,
                          struct alarm *alarm, struct error *error);

/* Writes the evidence of a fork on record under `key`, or nothing if there is none. */
MUST_USE bool alarm_back_up(struct wallet *wallet, struct buf *out, const char *key,
                            struct error *error);

/* Raises the alarm from that, unless this home has dismissed it. */
MUST_USE bool alarm_restore(struct db *db, const struct link *link, const cJSON *json,
                            struct error *error);

/*
 * Publishes both blocks and a statement. Anyone may make one, so it is signed by a key made for
 * the purpose, and needs no passphrase. Gives the number of relays that took the statement.
 */
MUST_USE bool alarm_publish(struct wallet *wallet, struct patience patience, size_t *accepted,
                            struct error *error);

MUST_USE bool alarm_dismiss(struct wallet *wallet, struct error *error);
