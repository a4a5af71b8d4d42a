/* Publishing the circle's signpost. The relays keep its names, so a restored node loses none. */
#pragma once

#include "core/wire/signpost.h"
#include "node/home/policy.h"
#include "node/home/setup.h"

/*
 * Lists the policy's partners and the clearing member, and keeps the names that are there. `named`
 * may be NULL; its name takes the place of that key's, and an empty one takes it away.
 */
MUST_USE bool signposting_publish(const struct node_setup *setup, const struct office *office,
                                  const struct policy *policy, const struct signpost_name *named,
                                  struct cancel *cancel, struct error *error);
