/* Publishing the name that members find the home's key by. */
#pragma once

void name_open(void);
