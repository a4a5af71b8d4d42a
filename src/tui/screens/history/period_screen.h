/* Picking the period of a statement. */
#pragma once

void periods_open(void);
