/*
 * The first screen of a home that is set up: the balance, what has happened lately, and the keys.
 */
#pragma once

void home_open(void);
