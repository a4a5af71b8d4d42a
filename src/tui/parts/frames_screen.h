/* A file as moving QR codes. */
#pragma once

#include "base/buf.h"

/* `file` is kept, and must last as long as the screen. */
void frames_open(const struct buf *file);
