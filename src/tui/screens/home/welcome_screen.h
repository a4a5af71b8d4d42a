/* Adding a circle: its link, and then the circle as proven, to accept. */
#pragma once

/* `link` may be NULL. If the open home has a circle already, the new one gets a home beside it. */
void welcome_open(const char *link);
