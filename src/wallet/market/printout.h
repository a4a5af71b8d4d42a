/* The listings that a search has found, as files. */
#pragma once

#include "wallet/market/adverts.h"

void printout_csv(struct buf *out, struct wallet *wallet, const struct catalogue *catalogue);

/* The directory that a circle hands out: offers and then wants, each by its first category. */
void printout_html(struct buf *out, struct wallet *wallet, const struct catalogue *catalogue);
