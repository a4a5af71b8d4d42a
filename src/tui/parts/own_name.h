/* The home's own public name, for screens that show it. */
#pragma once

/* Has it fetched behind the top screen, which is then refreshed. */
void own_name_fetch(void);
