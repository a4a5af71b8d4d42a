/* Asking on the terminal. A signal or the end of input cancels, and the terminal is restored. */
#pragma once

#include "cli/io/command.h"

struct secret;
struct signer;

/* Fails with ERROR_NEEDS_TERMINAL unless --yes was given or there is someone to ask. */
MUST_USE bool prompt_can_confirm(const struct call *call, struct error *error);

/* True with --yes, or for a typed answer; a paste never signs. Otherwise ERROR_DECLINED. */
MUST_USE bool prompt_confirm(struct call *call, const char *question, struct error *error);

/* Reads a line without echo. */
MUST_USE struct secret *prompt_secret(struct call *call, const char *label, struct error *error);

/* The first line of the file that this option names, or else asked for under `label`. */
MUST_USE struct secret *prompt_passphrase(struct call *call, const char *option, const char *label,
                                          struct error *error);

/* The same for one that is being chosen: asked twice, and never empty. */
MUST_USE struct secret *prompt_new_passphrase(struct call *call, const char *option,
                                              struct error *error);

/* Unlocks the home's key with --passphrase-file, or with up to three tries on the terminal. */
MUST_USE struct signer *prompt_signer(struct call *call, struct error *error);
