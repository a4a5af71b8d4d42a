/* One request: its link and code, and what has become of it. */
#pragma once

#include "tui/view/row.h"
#include "wallet/shop/requests.h"

void request_open(const struct payment_request *request);

enum style style_of_request(const struct payment_request *request);
