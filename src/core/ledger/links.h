/* Links that are made of other links, offices and notes. */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/note.h"
#include "core/ledger/office.h"
