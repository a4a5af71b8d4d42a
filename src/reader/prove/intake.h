/* From answers to evidence: judging the blocks that came, and storing them with their copies. */
#pragma once

#include "reader/ask/question.h"
#include "reader/prove/reader.h"

/*
 * Takes the blocks of every ended answer whose question allows it. A roles block that follows the
 * office in hand becomes the reader's succession, and then nothing above it is taken.
 */
MUST_USE bool intake_answers(struct reader *reader, struct error *error);

/* Stores the succession, which applies its office unless it meets a rival. */
MUST_USE bool intake_succession(struct reader *reader, struct error *error);
