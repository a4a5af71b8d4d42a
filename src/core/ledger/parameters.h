/* The "name=value&…" of a link or a web address, in which "+" is a plus. */
#pragma once

#include "base/buf.h"

struct parameter {
    char *name;
    char *value; /* decoded, and so any bytes. A bad escape, or that of NUL, stays as it is */
};

/* `{0}` has none. */
struct parameters {
    struct parameter *items;
    size_t count;
};

void parameters_clear(struct parameters *parameters);

/* Adds those in the text. "&amp;", as a web page leaves it, separates them too. */
void parameters_parse(struct parameters *parameters, const char *text, size_t length);

size_t parameters_count(const struct parameters *parameters, const char *name);

/* The first value with this name, or NULL. */
const char *parameters_get(const struct parameters *parameters, const char *name);

/* Appends one to a text that ends in "?" or in another parameter. */
void parameter_put(struct buf *out, const char *name, const char *value);
