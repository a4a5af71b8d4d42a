/* Switching between this user's homes, each with its own circle and key. */
#pragma once

void circles_open(void);
