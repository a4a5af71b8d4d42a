/* A ledger entry as it moved this home's balance. */
#pragma once

#include "wallet/people/told.h"

enum {
    POSTING_TYPE_SIZE = 64,
    BOOK_CATEGORY_SIZE = 64
};

/* A plain value, whose texts are safe to show. */
struct posting {
    int64_t seq;
    int64_t height;
    int64_t at;
    char type[POSTING_TYPE_SIZE];
    bool has_note;
    struct digest note;
    struct amount amount; /* signed */
    struct amount balance;
    struct account other;
    bool has_other_circle;
    struct digest other_circle;
    struct ref ref;
    bool is_unsigned;                  /* a debit that no note of mine orders */
    bool is_decided;                   /* by the Heart, as this home has proven */
    char name[PERSON_NAME_SIZE];       /* or empty */
    char memo[MEMO_SIZE];              /* or empty */
    char message[MEMO_SIZE];           /* what its payer said of it, or empty */
    char category[BOOK_CATEGORY_SIZE]; /* or empty */
    struct ref sale; /* the request of this home that it pays, by its ref or matched; or empty */
};

/* In SQL, of an entry `e`: whether it is a payment to me. Money that comes back is none. */
#define IS_ARRIVAL "e.amount > 0 AND e.type IN ('pay', 'xin')"

/* Likewise: the ref of the request that it pays, or NULL. */
#define SALE_OF_E                                                                          \
    "(CASE WHEN " IS_ARRIVAL " THEN coalesce((SELECT ref FROM matches WHERE seq = e.seq)," \
    " (SELECT ref FROM requests WHERE ref = e.ref AND NOT EXISTS"                          \
    " (SELECT 1 FROM cancellations WHERE ref = e.ref AND seq < e.seq))) END)"

/* The start of a query for posting_from_row(); `entries` is `e` in what follows it. */
#define SELECT_POSTINGS                                                                        \
    "SELECT e.seq, e.height, e.at, e.type, e.note, e.amount, e.balance, e.other,"              \
    " e.other_circle, e.ref, e.signed, coalesce((SELECT text FROM memos WHERE note = e.note)," \
    " (SELECT memo FROM requests WHERE ref = coalesce((SELECT ref FROM matches WHERE seq = "   \
    "e.seq),"                                                                                  \
    " e.ref) AND e.amount > 0)), " SALE_OF_E ","                                               \
    " coalesce((SELECT category FROM categories WHERE seq = e.seq), (SELECT category"          \
    " FROM party_categories WHERE account = e.other AND circle = coalesce(e.other_circle,"     \
    " (SELECT id FROM circles WHERE circle = e.circle)))), " PAYMENT_MESSAGE_OF_E              \
    " FROM entries AS e "

/* In SQL, with the circle as ?1. What lies below is final too, even if few copies were counted. */
#define FINAL_HEIGHT "(SELECT height FROM blocks WHERE circle = ?1 AND final ORDER BY height DESC)"

struct posting posting_from_row(struct wallet *wallet, const struct rows *rows);

/* Whether it is a plain payment, of which its sign says all. */
bool posting_is_usual(const struct posting *posting);

/* The id of the other party's circle, which may be the home's. */
const struct digest *posting_circle(const struct posting *posting, const struct wallet *wallet);

/* Fills `postings` with the newest stored final ones, newest first, and gives their number. */
size_t postings_recent(struct wallet *wallet, struct posting *postings, size_t most);

/* Reads a note out of the stored block that embeds it. */
MUST_USE bool booked_note(struct reader *reader, int64_t height, const struct digest *id,
                          struct note *note);

/* Its memo, or else its payer's message in quotes; or "". */
struct phrase posting_words(const struct posting *posting);

/* What a posting was: "Paid", "Received", "Returned", "Taken without your signature". */
const char *phrase_posting(const struct posting *posting);
