#include "tui/app/session.h"

#include "base/memory.h"

static struct {
    const struct screen_request *request;
    struct net *net;
    struct wallet *wallet;
} session;

bool session_open(const struct screen_request *request, struct error *error)
{
    session.request = request;
    AUTO_FREE char *folder = homes_choose(request->home, HOME_CREATE, error);
    if (!folder || !session_switch(folder, error))
        return false;
    session.net = request->offline ? NULL : net_new(error);
    return request->offline || session.net;
}

void session_close(void)
{
    if (session.wallet)
        wallet_free(TAKE(session.wallet));
    if (session.net)
        net_free(TAKE(session.net));
}

const struct screen_request *session_request(void)
{
    return session.request;
}

struct net *session_net(void)
{
    return session.net;
}

struct wallet *session_open_wallet(const char *folder, struct error *error)
{
    struct wallet *wallet = wallet_open(folder, HOME_CREATE, session.net, error);
    if (wallet)
        wallet->directory = session.request->directory;
    return wallet;
}

struct wallet *session_wallet(void)
{
    return session.wallet;
}

struct currency session_currency(void)
{
    return wallet_currency(session.wallet);
}

bool session_switch(const char *folder, struct error *error)
{
    struct wallet *wallet =
        wallet_open(folder ? folder : session.wallet->folder, HOME_OPEN, NULL, error);
    if (!wallet)
        return false;
    if (session.wallet)
        wallet_free(session.wallet);
    session.wallet = wallet;
    return true;
}
