/*
 * Keeps the stored Heart up to date behind the screens, and says what of it concerns this member.
 */
#pragma once

#include "tui/view/view.h"

struct watch;

/* Starts a job for the top screen, which is to free the result with its state. */
MUST_USE struct watch *watch_start(void);
void watch_free(struct watch *watch);

/* For a screen's `refresh`: reads the store, and starts listening once there is a Heart. */
void watch_refresh(void);

/* For the home screen: awaited votes, proposals that touch the account, and missing witnesses. */
void watch_describe_notices(struct view *view);

/* Says so, unless the last reading was complete. */
void watch_describe_trouble(struct view *view);
