/* From a URL to an open connection: the guard, names, addresses, TLS and the upgrade. */
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "support/caller.h"
#include "support/puppet.h"
#include "support/unit.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

/* A key and its certificate. */
struct identity {
    EVP_PKEY *key;
    X509 *certificate;
};

static void identity_clear(struct identity *identity)
{
    EVP_PKEY_free(identity->key);
    X509_free(identity->certificate);
}

/* Without an issuer it is a CA. */
static struct identity identity_new(const char *name, const struct identity *issuer, long life_s)
{
    struct identity made = {EVP_EC_gen("P-256"), X509_new()};
    const struct identity *signer = issuer ? issuer : &made;
    X509_set_version(made.certificate, X509_VERSION_3);
    X509_gmtime_adj(X509_getm_notBefore(made.certificate), -SECONDS_PER_DAY);
    X509_gmtime_adj(X509_getm_notAfter(made.certificate), life_s);
    X509_set_pubkey(made.certificate, made.key);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made.certificate), "O", MBSTRING_ASC,
                               (const uint8_t *)name, -1, -1, 0);
    X509_set_issuer_name(made.certificate, X509_get_subject_name(signer->certificate));
    X509_EXTENSION *extension =
        X509V3_EXT_conf_nid(NULL, NULL, issuer ? NID_subject_alt_name : NID_basic_constraints,
                            issuer ? name : "CA:TRUE");
    X509_add_ext(made.certificate, extension, -1);
    X509_EXTENSION_free(extension);
    assert_true(X509_sign(made.certificate, signer->key, EVP_sha256()));
    return made;
}

/* The fault of a query to a TLS relay that shows this identity, when `variable` names the CA. */
static enum fault fault_over_tls(const char *variable, const struct identity *trusted,
                                 const struct identity *shown)
{
    char folder[] = "/tmp/krog-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    AUTO_FREE char *path =
        xasprintf("%s/%08lx.0", folder, X509_subject_name_hash(trusted->certificate));
    FILE *file = fopen(path, "w");
    assert_true(PEM_write_X509(file, trusted->certificate));
    fclose(file);
    unsetenv("SSL_CERT_FILE");
    unsetenv("SSL_CERT_DIR");
    if (variable)
        setenv(variable, strstr(variable, "DIR") ? folder : path, true);

    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "wss://one.test", "/");
    net_ticket ticket = caller_query(&caller, &url);
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_use_cert_and_key(context, shown->certificate, shown->key, NULL, true);
    SCOPED(talk) talk = talk_accept(&puppet);
    bool is_secure = talk_secure(&talk, context);
    SSL_CTX_free(context);
    folder_remove(folder);
    if (!is_secure)
        return caller_fault(&caller, ticket);
    assert_string_equal(SSL_get_servername(talk.tls, TLSEXT_NAMETYPE_host_name), "one.test");
    talk_upgrade(&talk);
    talk_receive(&talk, OPCODE_TEXT);
    talk_send(&talk, "[\"EOSE\",\"1\"]");
    return caller_expect(&caller, ticket, MESSAGE_EOSE)->fault;
}

TEST(tls_needs_a_trusted_ca_the_right_name_and_a_valid_date)
{
    SCOPED(identity) ca = identity_new("Test CA", NULL, SECONDS_PER_DAY);
    SCOPED(identity) stranger = identity_new("Other CA", NULL, SECONDS_PER_DAY);
    SCOPED(identity) good = identity_new("DNS:one.test", &ca, SECONDS_PER_DAY);
    SCOPED(identity) misnamed = identity_new("DNS:two.test,IP:127.0.0.1", &ca, SECONDS_PER_DAY);
    SCOPED(identity) expired = identity_new("DNS:one.test", &ca, -SECONDS_PER_HOUR);
    assert_int_equal(fault_over_tls("SSL_CERT_FILE", &ca, &good), FAULT_NONE);
    assert_int_equal(fault_over_tls("SSL_CERT_DIR", &ca, &good), FAULT_NONE);
    assert_int_equal(fault_over_tls(NULL, &ca, &good), FAULT_CERTIFICATE);
    assert_int_equal(fault_over_tls("SSL_CERT_FILE", &stranger, &good), FAULT_CERTIFICATE);
    assert_int_equal(fault_over_tls("SSL_CERT_FILE", &ca, &misnamed), FAULT_CERTIFICATE);
    assert_int_equal(fault_over_tls("SSL_CERT_FILE", &ca, &expired), FAULT_CERTIFICATE);
}

TEST(a_name_that_leads_to_loopback_needs_allow_local)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    mailbox_free(caller.mailbox);
    caller.mailbox = mailbox_new(caller.net, false);
    struct url relay = puppet_url(puppet.port, "wss://one.test", "/");
    struct url api = puppet_url(puppet.port, "https://one.test", "/");
    assert_true(url_is_allowed(&relay, false, NULL));
    assert_int_equal(caller_fault(&caller, caller_query(&caller, &relay)), FAULT_ADDRESS);
    assert_int_equal(caller_fault(&caller, net_call(caller.mailbox, &api, "", NULL)),
                     FAULT_ADDRESS);
    assert_false(puppet_has_visitor(&puppet));
}

TEST(an_unknown_name_and_a_closed_port_are_told_apart)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) closed = puppet_bind("127.0.0.1", 0);
    struct url unknown = puppet_url(closed.port, "ws://unknown.test", "/");
    struct url refusing = puppet_url(closed.port, "ws://one.test", "/");
    assert_int_equal(caller_fault(&caller, caller_query(&caller, &unknown)), FAULT_NAME);
    assert_int_equal(caller_fault(&caller, caller_query(&caller, &refusing)), FAULT_CONNECT);
}

TEST(each_address_is_tried_and_a_slow_name_delays_nothing)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) second = puppet_listen();
    SCOPED(puppet) first = puppet_bind("127.0.0.2", second.port);
    struct url slow = puppet_url(second.port, "ws://slow.test", "/");
    struct url url = puppet_url(second.port, "ws://two.test", "/nostr?a=1");
    caller_query(&caller, &slow);
    caller_query(&caller, &url);
    SCOPED(talk) talk = talk_accept(&second);
    assert_non_null(strstr(talk_read_head(&talk), "GET /nostr?a=1 HTTP/1.1\r\n"));
    assert_non_null(strstr(talk.heard.data, "\r\nHost: two.test:"));
}

TEST(an_address_that_stalls_gives_way_to_the_next)
{
    SCOPED(caller) caller = caller_start(&(struct net_setup){.address_ms = 50});
    SCOPED(puppet) second = puppet_listen();
    SCOPED(puppet) first = puppet_bind("127.0.0.2", second.port);
    assert_int_equal(listen(first.socket, 1), 0);
    struct url url = puppet_url(second.port, "wss://two.test", "/");
    caller_query(&caller, &url);
    SCOPED(talk) talk = talk_accept(&second);
    assert_true(puppet_has_visitor(&first));
}

static enum fault fault_of_upgrade(const char *status)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "ws://127.0.0.1", "/");
    net_ticket ticket = caller_query(&caller, &url);
    SCOPED(talk) talk = talk_accept(&puppet);
    talk_read_head(&talk);
    talk_say(&talk, "HTTP/1.1 %s\r\nLocation: %sx\r\nContent-Length: 0\r\n\r\n", status, url.text);
    enum fault fault = caller_fault(&caller, ticket);
    assert_false(puppet_has_visitor(&puppet));
    return fault;
}

TEST(a_refused_upgrade_is_named_and_no_redirect_is_followed)
{
    assert_int_equal(fault_of_upgrade("429 Too Many Requests"), FAULT_BUSY);
    assert_int_equal(fault_of_upgrade("101 Without the proof"), FAULT_PROTOCOL);
    assert_int_equal(fault_of_upgrade("200 OK"), FAULT_PROTOCOL);
    assert_int_equal(fault_of_upgrade("302 Found"), FAULT_PROTOCOL);
}

TEST(an_unanswered_upgrade_is_silence)
{
    SCOPED(caller) caller = caller_start(&(struct net_setup){.connect_ms = 50});
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "ws://127.0.0.1", "/");
    assert_int_equal(caller_fault(&caller, caller_query(&caller, &url)), FAULT_SILENT);
}

TEST(a_proxy_in_the_environment_is_ignored)
{
    SCOPED(puppet) proxy = puppet_listen();
    SCOPED(puppet) puppet = puppet_listen();
    setenv("http_proxy", puppet_url(proxy.port, "http://127.0.0.1", "").text, true);
    SCOPED(caller) caller = caller_start(NULL);
    struct url url = puppet_url(puppet.port, "ws://127.0.0.1", "/");
    caller_query(&caller, &url);
    SCOPED(talk) talk = talk_accept(&puppet);
    assert_false(puppet_has_visitor(&proxy));
}

int main(void)
{
    process_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tls_needs_a_trusted_ca_the_right_name_and_a_valid_date),
        cmocka_unit_test(a_name_that_leads_to_loopback_needs_allow_local),
        cmocka_unit_test(an_unknown_name_and_a_closed_port_are_told_apart),
        cmocka_unit_test(each_address_is_tried_and_a_slow_name_delays_nothing),
        cmocka_unit_test(an_address_that_stalls_gives_way_to_the_next),
        cmocka_unit_test(a_refused_upgrade_is_named_and_no_redirect_is_followed),
        cmocka_unit_test(an_unanswered_upgrade_is_silence),
        cmocka_unit_test(a_proxy_in_the_environment_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
