/*
 * Bringing old balances over without debiting anyone unasked: a clearing member pays those in
 * credit once they have joined, and those in debt pay it. When all have, it is back at 0.
 */
#pragma once

#include "node/serve/node.h"

/* Pays whoever has joined and is still owed. False if a payment was refused. */
bool clearing_pay_out(struct node *node, struct db *db);
