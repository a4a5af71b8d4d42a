/* The list of the requests that were made. */
#pragma once

void requests_open(void);
