/*
 * Small screens that others open. Each closes itself and then calls back with the state of the
 * screen that opened it. Texts are translated already, are copied, and may have several lines.
 */
#pragma once

#include "tui/view/view.h"

/* A result, or any page of text: it scrolls. Enter or Esc closes it. */
void dialog_page(enum style style, const char *title, const char *text);

/* The same for an error, unless it is ERROR_CANCELLED. */
void dialog_error(const struct error *error);

/* Enter, which `verb` names, calls `confirmed`; Esc doesn't. */
void dialog_confirm(const char *title, const char *text, const char *verb, action_fn *confirmed);

/* Asks for one line. If `accept` fails, its error is shown and the line can be corrected. */
struct dialog_question {
    const char *title;
    const char *text; /* or NULL */
    const char *label;
    const char *value; /* to start from, or NULL */
    const char *verb;
    bool (*accept)(void *state, const char *answer, struct error *error); /* opens no screen */
    action_fn *then;                                                      /* or NULL */
};

void dialog_ask(const struct dialog_question *question);

/* The same for a file, with no label given. Tab completes, and `accept` gets a dialog_path(). */
void dialog_ask_file(const struct dialog_question *question);

/* Puts the text on the clipboard, and shows it unbroken for terminals that have none. */
void dialog_copy(const char *title, const char *text);

/* Shows a QR code in the whole window. */
void dialog_qr(const char *title, const char *text);

/* A typed file name as a shell would take it: trimmed, and with "~/" for the user's folder. */
MUST_USE char *dialog_path(const char *typed);
