/* The screens for the home, setting it up, and the circle as a whole. */
#pragma once

/* A fork's evidence: reading it, passing it on, and going on regardless. */
void alarm_open(void);

/* Auditing the circle's whole ledger. */
void audit_open(void);

/* Switching between this user's homes, each with its own circle and key. */
void circles_open(void);

/* The keys, and what the home screen's words mean. An action. */
void help_open(void *state);

/*
 * The first screen of a home that is set up: the balance, what has happened lately, and the keys.
 */
void home_open(void);

/* The relays, the witnesses, and how the balance was proven. */
void network_open(void);

/*
 * Adding a circle: its link, and then the circle as proven, to accept. `link` may be NULL. If the
 * open home has a circle already, the new one gets a home beside it.
 */
void welcome_open(const char *link);
