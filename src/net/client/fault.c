#include "base/i18n.h"
#include "net/client/net.h"

static const struct {
    const char *name;
    const char *text;
} faults[] = {
    [FAULT_NONE] = {"none", N_("It answers.")},
    [FAULT_ADDRESS] = {"address", N_("Its address is not a public one, so it was not contacted.")},
    [FAULT_NAME] = {"name", N_("Its name was not found.")},
    [FAULT_CONNECT] = {"connect", N_("It takes no connection.")},
    [FAULT_CERTIFICATE] = {"certificate", N_("Its certificate could not be verified.")},
    [FAULT_BUSY] = {"busy", N_("It is too busy.")},
    [FAULT_PROTOCOL] = {"protocol", N_("Its answer does not follow the protocol.")},
    [FAULT_DROPPED] = {"dropped", N_("The connection was lost.")},
    [FAULT_CLOSED] = {"closed", N_("It refused the request.")},
    [FAULT_FLOOD] = {"flood", N_("It sent far more than was asked for.")},
    [FAULT_SILENT] = {"silent", N_("It did not answer in time.")},
    [FAULT_NOTICE] = {"notice", N_("It answered with a complaint.")},
    [FAULT_RATE_LIMITED] = {"rate_limited", N_("It limits how often it may be used.")},
    [FAULT_TOO_MANY] = {"too_many", N_("It allows too few filters, values or subscriptions.")},
    [FAULT_RESTRICTED] = {"restricted", N_("It serves only those whom its operator allows.")},
    [FAULT_INVALID] = {"invalid", N_("It calls what it was sent invalid.")},
    [FAULT_AHEAD] = {"ahead", N_("By its clock, the event is dated in the future.")},
    [FAULT_TOO_OLD] = {"too_old", N_("By its clock, the event is too old.")},
    [FAULT_NOT_KEPT] = {"unkept", N_("It takes events, but does not keep them.")},
};

const char *fault_name(enum fault fault)
{
    return faults[fault].name;
}

const char *fault_text(enum fault fault)
{
    return _(faults[fault].text);
}
