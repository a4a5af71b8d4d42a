#include "core/wire/home_record.h"

#include "base/text.h"

struct digest home_record_message(const struct home_record *home)
{
    SCOPED(buf) words = {0};
    for (size_t i = 0; i < home->words.count; i++)
        buf_addf(&words, "%s%s", i > 0 ? " " : "", home->words.items[i]);
    return digest_of_fields("lb-home/3", digest_hex(&home->pin.id).text,
                            key_hex(&home->member).text, tag_number(home->attestation.join).text,
                            day_text(home->attestation.since).text, buf_text(&words), NULL);
}

bool home_record_is_attested(const struct home_record *home, const struct office *office)
{
    struct digest message = home_record_message(home);
    size_t index = office_signer_index(office, &home->attestation.signer);
    return pin_equal(&home->pin, &office->pin) && index < office->signer_count &&
           verifier_accepts(&office->verifiers[index], &home->attestation.signature, &message);
}

bool home_record_matches(const struct home_record *home, const struct profile *profile)
{
    for (size_t i = 0; i < home->words.count; i++)
        if (!words_have(&profile->words, home->words.items[i]))
            return false;
    return key_equal(&home->member, &profile->key);
}

void attestation_to_tags(struct draft *draft, const struct attestation *attestation)
{
    draft_tag(draft, "join", tag_number(attestation->join).text, NULL);
    draft_tag(draft, "attest", key_hex(&attestation->signer).text,
              day_text(attestation->since).text, signature_hex(&attestation->signature).text, NULL);
}

bool attestation_from_tags(struct attestation *attestation, struct tags tags)
{
    const struct tag *attest = tags_one(tags, "attest");
    return tags_int(tags, "join", &attestation->join) &&
           key_from_hex(&attestation->signer, tag_value(attest, 1)) &&
           day_parse(&attestation->since, tag_value(attest, 2)) &&
           signature_from_hex(&attestation->signature, tag_value(attest, 3));
}

static bool read_words(struct words *words, struct tags tags)
{
    for (size_t i = 0; i < tags.count; i++) {
        if (!tag_is(&tags.items[i], "n"))
            continue;
        const char *word = tag_value(&tags.items[i], 1);
        if (!word || strlen(word) >= WORD_SIZE || words->count == WORDS_MAX)
            return false;
        text_copy(words->items[words->count++], WORD_SIZE, word);
    }
    return true;
}

bool home_record_from_event(struct home_record *home, const struct event *event)
{
    struct tags tags = event_tags(event);
    *home = (struct home_record){.member = event->author};
    return event_keeps_rules(event, KIND_HOME) &&
           text_equal(tags_text(tags, "d"), HOME_RECORD_NAME) &&
           digest_from_hex(&home->pin.id, tags_text(tags, "c")) &&
           digest_from_hex(&home->pin.genesis, tags_text(tags, "g")) &&
           attestation_from_tags(&home->attestation, tags) && read_words(&home->words, tags);
}

struct event *home_record_to_event(const struct home_record *home, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_HOME, .created_at = now};
    draft_tag(&draft, "d", HOME_RECORD_NAME, NULL);
    draft_tag(&draft, "c", digest_hex(&home->pin.id).text, NULL);
    draft_tag(&draft, "g", digest_hex(&home->pin.genesis).text, NULL);
    attestation_to_tags(&draft, &home->attestation);
    for (size_t i = 0; i < home->words.count; i++)
        draft_tag(&draft, "n", home->words.items[i], NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, &home->member);
}
