#include "base/error.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    enum outcome outcome;
    const char *text;
} errors[ERROR_CODE_COUNT] = {
    [ERROR_NONE] = {"none", OUTCOME_UNKNOWN, N_("It isn't known yet. Try again in a moment.")},
    [ERROR_USAGE] = {"usage", OUTCOME_USAGE, N_("That isn't how the command is used. See --help.")},
    [ERROR_BAD_LINK] = {"bad_link", OUTCOME_USAGE,
                        N_("That isn't a circle's link. Copy the whole link and try again.")},
    [ERROR_BAD_AMOUNT] = {"bad_amount", OUTCOME_USAGE,
                          N_("That isn't an amount. Type it like 12.50.")},
    [ERROR_BAD_KEY] = {"bad_key", OUTCOME_USAGE,
                       N_("That isn't a key. Give 64 hex characters or an npub.")},
    [ERROR_BAD_NAME] = {"bad_name", OUTCOME_USAGE,
                        N_("That can't be a name. Use letters or digits.")},
    [ERROR_BAD_TIME] = {"bad_time", OUTCOME_USAGE,
                        N_("That isn't a day or a time. Type it like 2026-12-24 or 14:30.")},
    [ERROR_BAD_FILE] = {"bad_file", OUTCOME_USAGE,
                        N_("The file is damaged or of another kind. Get a new copy of it.")},
    [ERROR_UNREADABLE] = {"unreadable", OUTCOME_USAGE,
                          N_("The file can't be read. Check its name and permissions.")},
    [ERROR_TOO_LARGE] = {"too_large", OUTCOME_USAGE,
                         N_("That is more than Krog takes at once. Split it up.")},
    [ERROR_NEWER_FORMAT] =
        {"newer_format", OUTCOME_USAGE,
         N_("A newer Krog wrote this, so it was left untouched. Upgrade Krog to open it.")},
    [ERROR_NOT_FOUND] = {"not_found", OUTCOME_USAGE,
                         N_("There is no such thing in this home. Check what you typed.")},
    [ERROR_EXISTS] = {"exists", OUTCOME_USAGE,
                      N_("That exists already, and was left untouched. Choose another name.")},
    [ERROR_NEEDS_TERMINAL] =
        {"needs_terminal", OUTCOME_USAGE,
         N_("This needs your confirmation. Run it in a terminal, or add --yes.")},
    [ERROR_OFFLINE] = {"offline", OUTCOME_USAGE,
                       N_("This needs the network. Run it without --offline.")},
    [ERROR_NO_KEY] = {"no_key", OUTCOME_USAGE,
                      N_("This home has no key yet. Make one with \"krog key new\".")},
    [ERROR_KEY_EXISTS] =
        {"key_exists", OUTCOME_USAGE,
         N_("This home has a key already, which is never overwritten. Use another --home.")},
    [ERROR_WATCH_ONLY] =
        {"watch_only", OUTCOME_USAGE,
         N_("This home only watches its key, so it can't sign. Use \"krog prepare\".")},
    [ERROR_WRONG_PASSPHRASE] = {"wrong_passphrase", OUTCOME_FAILED,
                                N_("The passphrase is wrong, so nothing was done. Try again.")},
    [ERROR_NO_CIRCLE] = {"no_circle", OUTCOME_USAGE,
                         N_("This home has no circle yet. Add one with \"krog add LINK\".")},
    [ERROR_OTHER_CIRCLE] = {"other_circle", OUTCOME_USAGE,
                            N_("This home belongs to another circle. Use another --home.")},
    [ERROR_STORAGE] =
        {"storage", OUTCOME_FAILED,
         N_("The home can't be read or written. Check its permissions and the free space.")},
    [ERROR_SYSTEM] = {"system", OUTCOME_FAILED,
                      N_("The system refused a resource. Close other programs and try again.")},
    [ERROR_IN_USE] = {"in_use", OUTCOME_FAILED,
                      N_("Another process is using this home. Stop it first.")},
    [ERROR_ADDRESS_REFUSED] = {"address_refused", OUTCOME_FAILED,
                               N_("That address isn't public, so Krog won't connect to it.")},
    [ERROR_UNREACHABLE] = {"unreachable", OUTCOME_UNKNOWN,
                           N_("The circle's node doesn't answer. Try again later.")},
    [ERROR_TOO_FEW_ANSWERS] = {"too_few_answers", OUTCOME_UNKNOWN,
                               N_("Too few relays answered. Check your connection and try again.")},
    [ERROR_RATE_LIMITED] =
        {"rate_limited", OUTCOME_UNKNOWN,
         N_("The circle's relays limit how often they may be used. Try again in a minute.")},
    [ERROR_TIMEOUT] = {"timeout", OUTCOME_UNKNOWN,
                       N_("Time ran out. What was verified is kept: try again.")},
    [ERROR_CANCELLED] = {"cancelled", OUTCOME_UNKNOWN, N_("Stopped before it was finished.")},
    [ERROR_NOT_PUBLISHED] = {"not_published", OUTCOME_FAILED,
                             N_("No relay accepted it. Check your connection and try again.")},
    [ERROR_BAD_ANSWER] =
        {"bad_answer", OUTCOME_UNKNOWN,
         N_("The circle's node gave an answer that doesn't hold. Try again later.")},
    [ERROR_BAD_EVENT] = {"bad_event", OUTCOME_FAILED,
                         N_("That isn't a well-formed, signed event.")},
    [ERROR_CIRCLE_NOT_FOUND] =
        {"circle_not_found", OUTCOME_UNKNOWN,
         N_("No relay of the link holds this circle. Ask a member for a new link.")},
    [ERROR_WRONG_GENESIS] = {"wrong_genesis", OUTCOME_FAILED,
                             N_("The circle's first block isn't the one that the link names. Ask a "
                                "member for a new link.")},
    [ERROR_BROKEN] =
        {"broken", OUTCOME_FAILED,
         N_("The witnesses signed a block that breaks the rules. Tell the circle's stewards.")},
    [ERROR_FORK] =
        {"fork", OUTCOME_FORK,
         N_("The witnesses signed two different ledgers, so nothing is paid. See \"krog alarm\".")},
    [ERROR_BAD_PROOF] = {"bad_proof", OUTCOME_UNKNOWN,
                         N_("The proof doesn't lead to the block's root. Try again later.")},
    [ERROR_INCOMPLETE] =
        {"incomplete", OUTCOME_UNKNOWN,
         N_("Some blocks are missing from the relays that answered. Try again later.")},
    [ERROR_NOT_FINAL] = {"not_final", OUTCOME_UNKNOWN,
                         N_("Too few relays hold the block yet. Try again in a moment.")},
    [ERROR_REPEAT] = {"repeat", OUTCOME_USAGE,
                      N_("You have just made the same payment. Add --again to make it once more.")},
    [ERROR_TOKEN_REUSED] = {"token_reused", OUTCOME_USAGE,
                            N_("That token has paid with other details. Use a new token.")},
    [ERROR_OVER_MAX] =
        {"over_max", OUTCOME_FAILED,
         N_("It would cost more than you allowed, so nothing was signed. Raise --max.")},
    [ERROR_OVER_CAP] =
        {"over_cap", OUTCOME_FAILED,
         N_("It would pass the daily cap, so nothing was signed. Wait a day or raise the cap.")},
    [ERROR_OVER_REFUND] = {"over_refund", OUTCOME_FAILED,
                           N_("That is more than is left to refund. Choose a smaller amount.")},
    [ERROR_REQUEST_EXPIRED] =
        {"request_expired", OUTCOME_FAILED,
         N_("The request has expired, so it wasn't paid. Ask for a new one.")},
    [ERROR_DECLINED] = {"declined", OUTCOME_FAILED, N_("Nothing was signed.")},
    [ERROR_BAD_EVIDENCE] = {"bad_evidence", OUTCOME_FAILED,
                            N_("The file's evidence doesn't hold. Get a new copy of it.")},
    [ERROR_BAD_REQUEST] =
        {"bad_request", OUTCOME_FAILED,
         N_("The circle's node didn't understand the request. Tell the circle's stewards.")},
    [ERROR_BAD_NOTE] = {"bad_note", OUTCOME_FAILED,
                        N_("The circle doesn't accept this note's form. Pay again.")},
    [ERROR_WRONG_CIRCLE] = {"wrong_circle", OUTCOME_FAILED,
                            N_("That belongs to another circle. Check the link.")},
    [ERROR_NOT_MEMBER] = {"not_member", OUTCOME_FAILED,
                          N_("You aren't a member of this circle. Join it first.")},
    [ERROR_UNKNOWN_RECEIVER] =
        {"unknown_receiver", OUTCOME_FAILED,
         N_("The receiver isn't a member of that circle. Ask them for their link.")},
    [ERROR_NO_COVER] = {"no_cover", OUTCOME_FAILED,
                        N_("That is more than your balance and limit allow. Pay less, or ask for a "
                           "higher limit.")},
    [ERROR_NO_PARTNER] =
        {"no_partner", OUTCOME_FAILED,
         N_("The two circles don't trade, or have reached their limit. Ask the stewards.")},
    [ERROR_CLOCK] =
        {"clock", OUTCOME_FAILED,
         N_("This machine's clock differs from the circle's. Set the clock and try again.")},
    [ERROR_EXPIRED] = {"expired", OUTCOME_FAILED,
                       N_("The note expired unbooked, so no money moved. You can pay again.")},
    [ERROR_DUPLICATE] = {"duplicate", OUTCOME_FAILED,
                         N_("This payment was booked before. See \"krog payments\".")},
    [ERROR_BAD_QUOTE] =
        {"bad_quote", OUTCOME_FAILED,
         N_("The exchange rate isn't properly signed by the receiver's circle. Try again later.")},
    [ERROR_STALE_QUOTE] = {"stale_quote", OUTCOME_FAILED,
                           N_("The exchange rate has run out. Start again to get a new one.")},
    [ERROR_NO_RATE] =
        {"no_rate", OUTCOME_FAILED,
         N_("The receiver's circle has no rate for your currency. Ask its stewards.")},
    [ERROR_TOO_OLD] = {"too_old", OUTCOME_FAILED,
                       N_("The circle's node no longer keeps that. Try again.")},
    [ERROR_BUSY] = {"busy", OUTCOME_UNKNOWN,
                    N_("The circle's node is busy. Try again in a moment.")},
};

void error_set(struct error *error, enum error_code code)
{
    if (!error)
        return;
    error->code = code;
    text_copy(error->message, sizeof error->message, error_text(code));
}

void error_setf(struct error *error, enum error_code code, const char *format, ...)
{
    if (!error)
        return;
    char raw[2 * ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    /* Messages quote what was typed or pasted. */
    AUTO_FREE char *safe = text_safe(raw);
    error->code = code;
    text_copy(error->message, sizeof error->message, safe);
}

const char *error_name(enum error_code code)
{
    return errors[code].name;
}

enum error_code error_from_name(const char *name)
{
    for (enum error_code code = ERROR_NONE; code < ERROR_CODE_COUNT; code++)
        if (text_equal(errors[code].name, name))
            return code;
    return ERROR_NONE;
}

const char *error_text(enum error_code code)
{
    return _(errors[code].text);
}

enum outcome error_outcome(enum error_code code)
{
    return errors[code].outcome;
}

bool error_is_refusal(enum error_code code)
{
    return code >= ERROR_BAD_REQUEST && code <= ERROR_BUSY;
}
