/* A line from strfry. Its event, signed anew by a witness, is stored and sought by its `filter`. */
#include "base/clock.h"
#include "core/ledger/link.h"
#include "fuzz/fuzz.h"
#include "fuzz/valley.h"
#include "relay/plugin.h"
#include "relay/shelf.h"

enum {
    ANSWER_MAX = 8192,
    NOW = 2000000000
};

static struct db *hosting_valley(void)
{
    static struct db *db;
    if (!db) {
        db = relay_db_open(":memory:", NULL);
        struct link link = link_of_office(valley_once()->replay.office, LINK_HINTS_MAX);
        INSIST(hosted_add(db, &link, true, HOSTING_FILLED));
    }
    return db;
}

static void store_and_seek(struct db *db, const struct event *event, const struct filter *filter)
{
    struct shelf shelf = shelf_of(db);
    SCOPED(terms) terms = terms_of_event(&shelf.key, event);
    SCOPED(sieve) sieve = sieve_of(&shelf.key, filter);
    SCOPED(shelf_search) search = {0};
    hosted_vouches(db, filter);
    shelf_add(&shelf, event, &terms, "{}", NEVER);
    INSIST(shelf_consider(&shelf, event) == SHELF_HAS_IT);
    while (!search.is_over)
        search_step(&search, &shelf, &sieve, NOW, 1);
    INSIST(search.found.count == (filter->limit > 0 && filter_matches(filter, event)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct db *db = hosting_valley();
    OWNED(gate) *gate = gate_new(db, (struct write_rules){.is_root = size % 2}, true);
    SCOPED(buf) answer = {0};
    db_begin(db, DB_REPEATABLE);
    plugin_answer(gate, db, (const char *)data, size, NOW, &answer);
    OWNED(cJSON) *said = json_parse(answer.data, answer.length);
    INSIST(said && answer.length < ANSWER_MAX && !strchr(answer.data, '\n'));

    OWNED(cJSON) *line = json_parse((const char *)data, size);
    OWNED(event) *event = event_from_unsigned_json(json_get(line, "event"));
    SCOPED(filter) filter = {0};
    if (event) {
        event->author = *signer_key(valley_once()->witnesses[0]);
        event->id = event_hash(event, NULL);
        signer_sign_event(valley_once()->witnesses[0], event);
        struct write_verdict verdict = gate_admit(gate, event, (struct bearer){0}, NOW);
        INSIST(verdict.type || strchr(verdict.reason, ':'));
    }
    if (event && filter_from_json(&filter, json_get(line, "filter")))
        store_and_seek(db, event, &filter);
    INSIST(!db_has_failed(db));
    db_rollback(db);
    return 0;
}
