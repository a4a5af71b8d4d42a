/* cmocka, with the headers that it needs before it. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka has a fail() too, and in a test that is the one that is meant. */
#undef fail
#include <cmocka.h>

/* Defines a test that needs no fixture. */
#define TEST(name) static void name(__attribute__((unused)) void **state)
