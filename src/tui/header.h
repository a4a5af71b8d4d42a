/* What stands above every screen: the circle's name, and the banner of a fork. */
#pragma once

#include "tui/view.h"

void header_describe(struct view *view);
