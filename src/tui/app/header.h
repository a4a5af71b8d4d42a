/* What stands above every screen: the circle's name, and the banner of a fork. */
#pragma once

#include "tui/app/screen.h"

extern const struct screen_type header_frame;
