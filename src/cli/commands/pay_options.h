/* The rows of the options that several paying commands take. See pay_read_options(). */
#pragma once

#include "base/i18n.h"
#include "cli/io/command.h"

#define YES_OPTION OPTION("yes", NULL, N_("don't ask for confirmation"))
#define ONCE_OPTION \
    OPTION("once", "TOKEN", N_("pay at most once for this token, however often run"))
#define AGAIN_OPTION OPTION("again", NULL, N_("pay although the same was just paid or is open"))
#define MAX_OPTION OPTION("max", "AMOUNT", N_("refuse if it costs more, in your currency"))
#define MEMO_OPTION OPTION("memo", "TEXT", N_("keep these words with it, in this home only"))
#define CODE_OPTION OPTION("code", "CODE", N_("pay a shop's request; TO may be its name"))
#define MESSAGE_OPTION OPTION("message", "TEXT", N_("tell the receiver what it is for"))
#define BATCH_OPTION OPTION("batch", "FILE", N_("the payroll, as a spreadsheet saves it"))
#define ENCODING_OPTION OPTION("encoding", "NAME", N_("the file's encoding, such as windows-1250"))
#define BATCH_ONCE_OPTION \
    OPTION("once", "TOKEN", N_("pay each row at most once, so that it can resume"))
#define BATCH_MAX_OPTION \
    OPTION("max", "AMOUNT", N_("refuse if the total is more, in your currency"))
#define AT_OPTION OPTION("at", "TIME", N_("post-date it: 14:30, 2026-12-24T14:30 or +20m"))
