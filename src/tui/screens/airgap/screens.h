/* The screens for carrying files to a signing box and back, and checking receipts. */
#pragma once

/*
 * All that has to do with files: preparing, signing, sending and receipts. It offers what the home
 * can do: with --offline, the signing box's work.
 */
void air_gap_open(void);

/* Sending what a signing box has signed. */
void send_open(void);

/* The signing box's review of a prepared file. */
void sign_open(void);

/* The signing box's log of what it signed, and its daily cap. */
void signing_log_open(void);
void signing_log_open_cap(void);

/* Checking someone's receipt. */
void verify_open(void);
