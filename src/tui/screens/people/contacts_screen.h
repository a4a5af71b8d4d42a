/* The list of contacts. */
#pragma once

void contacts_open(void);
