# gettext brings its own makefile; all the rest is built from here.
SUBDIRS = po

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -D_GNU_SOURCE \
	-DLOCALEDIR='"$(localedir)"' $(COMMON_CFLAGS) $(WALLET_CFLAGS) $(NODE_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla $(KROG_CFLAGS)
AM_LDFLAGS = $(KROG_LDFLAGS)

# Programs

bin_PROGRAMS = krog krog-node
noinst_LIBRARIES = libkrog.a libwallet.a libnode.a
common_libs = libkrog.a $(COMMON_LIBS) $(LIBINTL) -lm

krog_SOURCES = src/krog.c
krog_LDADD = libwallet.a $(common_libs) $(WALLET_LIBS)

krog_node_SOURCES = src/krog-node.c
krog_node_LDADD = libnode.a $(common_libs) $(NODE_LIBS)

libkrog_a_SOURCES = \
	src/base/ascii.c src/base/ascii.h \
	src/base/buf.c src/base/buf.h \
	src/base/character.h \
	src/base/clock.c src/base/clock.h \
	src/base/command_line.c src/base/command_line.h \
	src/base/environment.c src/base/environment.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/hex.c src/base/hex.h \
	src/base/i18n.c src/base/i18n.h \
	src/base/json.c src/base/json.h \
	src/base/json_write.c src/base/json_write.h \
	src/base/lang.h \
	src/base/memory.c src/base/memory.h \
	src/base/process.c src/base/process.h \
	src/base/qr.c src/base/qr.h \
	src/base/qr_picture.c \
	src/base/scan.h \
	src/base/text.c src/base/text.h \
	src/base/thread.c src/base/thread.h \
	src/base/zone.c src/base/zone.h \
	src/core/act.c src/core/act.h \
	src/core/amount.c src/core/amount.h \
	src/core/amount_typed.c src/core/amount_typed.h \
	src/core/api.c src/core/api.h \
	src/core/bbqr.c src/core/bbqr.h \
	src/core/bech32.c src/core/bech32.h \
	src/core/block.c src/core/block.h \
	src/core/block_read.c src/core/block_read.h \
	src/core/builder.c src/core/builder.h \
	src/core/canonical.c src/core/canonical.h \
	src/core/carried.c src/core/carried.h \
	src/core/chain.c src/core/chain.h \
	src/core/csv.c src/core/csv.h \
	src/core/day.c src/core/day.h \
	src/core/directory.c src/core/directory.h \
	src/core/draft.c src/core/draft.h \
	src/core/encoding.c src/core/encoding.h \
	src/core/entry.c src/core/entry.h \
	src/core/envelope.c src/core/envelope.h \
	src/core/event.c src/core/event.h \
	src/core/event_list.c src/core/event_list.h \
	src/core/filter.c src/core/filter.h \
	src/core/home_record.c src/core/home_record.h \
	src/core/key_text.c src/core/key_text.h \
	src/core/line.c src/core/line.h \
	src/core/lineage.c src/core/lineage.h \
	src/core/link.c src/core/link.h \
	src/core/links.c src/core/links.h \
	src/core/marks.c src/core/marks.h \
	src/core/mirror.c src/core/mirror.h \
	src/core/note.c src/core/note.h \
	src/core/office.c src/core/office.h \
	src/core/parameters.c src/core/parameters.h \
	src/core/profile.c src/core/profile.h \
	src/core/proof.c src/core/proof.h \
	src/core/query.c src/core/query.h \
	src/core/quote.c src/core/quote.h \
	src/core/receipt.c src/core/receipt.h \
	src/core/record.c src/core/record.h \
	src/core/seal.c src/core/seal.h \
	src/core/sheet.c src/core/sheet.h \
	src/core/snapshot.c src/core/snapshot.h \
	src/core/statement.c src/core/statement.h \
	src/core/tags.c src/core/tags.h \
	src/core/tree.c src/core/tree.h \
	src/core/url.c src/core/url.h \
	src/core/values.c src/core/values.h \
	src/core/verifiers.c src/core/verifiers.h \
	src/core/witness.c src/core/witness.h \
	src/core/words.c src/core/words.h \
	src/keys/cipher.c src/keys/cipher.h \
	src/keys/guarded.c src/keys/guarded.h \
	src/keys/key_file.c src/keys/key_file.h \
	src/keys/ncryptsec.c src/keys/ncryptsec.h \
	src/keys/secret.c src/keys/secret.h \
	src/keys/signer.c src/keys/signer.h \
	src/keys/signer_text.c \
	src/keys/vault.c src/keys/vault.h \
	src/net/call.c src/net/call.h \
	src/net/connection.c src/net/connection.h \
	src/net/dial.c src/net/dial.h \
	src/net/exchange.c \
	src/net/fault.c \
	src/net/frame.c src/net/frame.h \
	src/net/guard.c src/net/guard.h \
	src/net/hub.h \
	src/net/lookup.c src/net/lookup.h \
	src/net/mailbox.c \
	src/net/net.c src/net/net.h \
	src/net/peer.c src/net/peer.h \
	src/net/replies.c src/net/replies.h \
	src/net/request.c \
	src/net/server.c src/net/server.h \
	src/net/setup.h \
	src/net/throttle.c src/net/throttle.h \
	src/net/tls.c src/net/tls.h \
	src/net/wire.c src/net/wire.h \
	src/store/copies.c src/store/copies.h \
	src/store/db.c src/store/db.h \
	src/store/db_values.c \
	src/store/evidence.c src/store/evidence.h \
	src/store/forks.c src/store/forks.h \
	src/store/health.c src/store/health.h \
	src/store/index.c src/store/index.h \
	src/store/schema.c \
	src/store/standings.c src/store/standings.h \
	src/reader/audit.c src/reader/audit.h \
	src/reader/audit_file.c src/reader/audit_file.h \
	src/reader/audit_seals.c src/reader/audit_seals.h \
	src/reader/balance.c src/reader/balance.h \
	src/reader/blocks.c src/reader/blocks.h \
	src/reader/call.c src/reader/call.h \
	src/reader/calls.c src/reader/calls.h \
	src/reader/dig.c src/reader/dig.h \
	src/reader/directory.c src/reader/directory.h \
	src/reader/discover.c src/reader/discover.h \
	src/reader/intake.c src/reader/intake.h \
	src/reader/lines.c src/reader/lines.h \
	src/reader/listen.c src/reader/listen.h \
	src/reader/peers.c src/reader/peers.h \
	src/reader/question.c src/reader/question.h \
	src/reader/reader.c src/reader/reader.h \
	src/reader/relays.c src/reader/relays.h \
	src/reader/snapshot.c src/reader/snapshot.h \
	src/reader/state.h \
	src/reader/stream.c src/reader/stream.h \
	src/reader/stream_judges.c src/reader/stream_judges.h \
	src/reader/stream_page.c src/reader/stream_page.h \
	src/reader/stream_pager.c src/reader/stream_pager.h \
	src/reader/survey.c src/reader/survey.h \
	src/reader/tip.c src/reader/tip.h

libwallet_a_SOURCES = \
	src/wallet/alarm.c src/wallet/alarm.h \
	src/wallet/backup.c src/wallet/backup.h \
	src/wallet/backup_sheet.c \
	src/wallet/backup_tables.c src/wallet/backup_tables.h \
	src/wallet/batch.c src/wallet/batch.h \
	src/wallet/batch_follow.c \
	src/wallet/batch_pay.c \
	src/wallet/batch_prove.c \
	src/wallet/circle.c src/wallet/circle.h \
	src/wallet/contacts.c src/wallet/contacts.h \
	src/wallet/demo.c src/wallet/demo.h \
	src/wallet/entry_details.c src/wallet/entry_details.h \
	src/wallet/export.c src/wallet/export.h \
	src/wallet/facts.c src/wallet/facts.h \
	src/wallet/feed.c src/wallet/feed.h \
	src/wallet/follow.c src/wallet/follow.h \
	src/wallet/history.c src/wallet/history.h \
	src/wallet/homes.c src/wallet/homes.h \
	src/wallet/keyring.c src/wallet/keyring.h \
	src/wallet/label.c src/wallet/label.h \
	src/wallet/lineage_recall.c src/wallet/lineage_recall.h \
	src/wallet/lookup.c src/wallet/lookup.h \
	src/wallet/members.c src/wallet/members.h \
	src/wallet/membership.c src/wallet/membership.h \
	src/wallet/moment.c src/wallet/moment.h \
	src/wallet/name_forms.c src/wallet/name_forms.h \
	src/wallet/naming.c src/wallet/naming.h \
	src/wallet/network.c src/wallet/network.h \
	src/wallet/order.c src/wallet/order.h \
	src/wallet/order_recall.c \
	src/wallet/payment.c src/wallet/payment.h \
	src/wallet/payroll.c src/wallet/payroll.h \
	src/wallet/people.c src/wallet/people.h \
	src/wallet/period.c src/wallet/period.h \
	src/wallet/phrase.c src/wallet/phrase.h \
	src/wallet/phrase_audit.c src/wallet/phrase_audit.h \
	src/wallet/phrase_status.c \
	src/wallet/plan.c src/wallet/plan.h \
	src/wallet/posting.c src/wallet/posting.h \
	src/wallet/prepare.c src/wallet/prepare.h \
	src/wallet/purpose.c src/wallet/purpose.h \
	src/wallet/receipts.c src/wallet/receipts.h \
	src/wallet/receivers.c src/wallet/receivers.h \
	src/wallet/refund.c src/wallet/refund.h \
	src/wallet/request_watch.c src/wallet/request_watch.h \
	src/wallet/requests.c src/wallet/requests.h \
	src/wallet/schema.c src/wallet/schema.h \
	src/wallet/screens.h \
	src/wallet/search_index.c src/wallet/search_index.h \
	src/wallet/signed_file.c src/wallet/signed_file.h \
	src/wallet/signing_log.c src/wallet/signing_log.h \
	src/wallet/summary.c src/wallet/summary.h \
	src/wallet/summary_carried.c \
	src/wallet/takings.c src/wallet/takings.h \
	src/wallet/transport.c src/wallet/transport.h \
	src/wallet/unsigned_file.c src/wallet/unsigned_file.h \
	src/wallet/unsigned_file_evidence.c \
	src/wallet/verdict.c src/wallet/verdict.h \
	src/wallet/wallet.c src/wallet/wallet.h \
	src/cli/alarm_commands.c \
	src/cli/arguments.c src/cli/arguments.h \
	src/cli/audit_commands.c \
	src/cli/backup_commands.c \
	src/cli/balance_commands.c \
	src/cli/batch_output.c src/cli/batch_output.h \
	src/cli/carry_input.c src/cli/carry_input.h \
	src/cli/circle_commands.c src/cli/circle_commands.h \
	src/cli/cli.c src/cli/cli.h \
	src/cli/command.h \
	src/cli/commands.c src/cli/commands.h \
	src/cli/frames.c src/cli/frames.h \
	src/cli/help.c src/cli/help.h \
	src/cli/history_commands.c \
	src/cli/json_values.c src/cli/json_values.h \
	src/cli/key_commands.c \
	src/cli/output.c src/cli/output.h \
	src/cli/pay.c src/cli/pay.h \
	src/cli/pay_commands.c \
	src/cli/pay_options.h \
	src/cli/payroll_commands.c \
	src/cli/people_commands.c src/cli/people_commands.h \
	src/cli/prepare_commands.c \
	src/cli/prompt.c src/cli/prompt.h \
	src/cli/receipt_commands.c \
	src/cli/shop_commands.c \
	src/cli/sign_commands.c \
	src/tui/air_gap_screen.c src/tui/air_gap_screen.h \
	src/tui/alarm_screen.c src/tui/alarm_screen.h \
	src/tui/amount_screen.c src/tui/amount_screen.h \
	src/tui/audit_screen.c src/tui/audit_screen.h \
	src/tui/backend.h \
	src/tui/backfill.c src/tui/backfill.h \
	src/tui/backup_screen.c src/tui/backup_screen.h \
	src/tui/batch_form_screen.c src/tui/batch_form_screen.h \
	src/tui/batch_results_screen.c src/tui/batch_results_screen.h \
	src/tui/batch_view.c src/tui/batch_view.h \
	src/tui/body.c src/tui/body.h \
	src/tui/capability.c src/tui/capability.h \
	src/tui/chooser.c src/tui/chooser.h \
	src/tui/circles_screen.c src/tui/circles_screen.h \
	src/tui/contacts_screen.c src/tui/contacts_screen.h \
	src/tui/dialog.c src/tui/dialog.h \
	src/tui/entry_screen.c src/tui/entry_screen.h \
	src/tui/field.c src/tui/field.h \
	src/tui/file_input_screen.c src/tui/file_input_screen.h \
	src/tui/file_output_screen.c src/tui/file_output_screen.h \
	src/tui/frames_screen.c src/tui/frames_screen.h \
	src/tui/glyphs.c src/tui/glyphs.h \
	src/tui/header.c src/tui/header.h \
	src/tui/help_screen.c src/tui/help_screen.h \
	src/tui/history_screen.c src/tui/history_screen.h \
	src/tui/home_screen.c src/tui/home_screen.h \
	src/tui/input.c src/tui/input.h \
	src/tui/job.c src/tui/job.h \
	src/tui/jobs.h \
	src/tui/join_screen.c src/tui/join_screen.h \
	src/tui/key_setup_screen.c src/tui/key_setup_screen.h \
	src/tui/keys_screen.c src/tui/keys_screen.h \
	src/tui/large.c src/tui/large.h \
	src/tui/ledger_row.c src/tui/ledger_row.h \
	src/tui/lines.c src/tui/lines.h \
	src/tui/live.c src/tui/live.h \
	src/tui/loop.c src/tui/loop.h \
	src/tui/menu.c src/tui/menu.h \
	src/tui/name_screen.c src/tui/name_screen.h \
	src/tui/network_screen.c src/tui/network_screen.h \
	src/tui/page.c src/tui/page.h \
	src/tui/passphrase_screen.c src/tui/passphrase_screen.h \
	src/tui/payee_screen.c src/tui/payee_screen.h \
	src/tui/payment_screen.c src/tui/payment_screen.h \
	src/tui/payments_screen.c src/tui/payments_screen.h \
	src/tui/payroll_screen.c src/tui/payroll_screen.h \
	src/tui/period_screen.c src/tui/period_screen.h \
	src/tui/person_screen.c src/tui/person_screen.h \
	src/tui/plain.c \
	src/tui/plain_menu.c src/tui/plain_menu.h \
	src/tui/plain_text.c src/tui/plain_text.h \
	src/tui/press.c src/tui/press.h \
	src/tui/qr_lines.c src/tui/qr_lines.h \
	src/tui/receipt_screen.c src/tui/receipt_screen.h \
	src/tui/refund_screen.c src/tui/refund_screen.h \
	src/tui/request_code.c src/tui/request_code.h \
	src/tui/request_form_screen.c src/tui/request_form_screen.h \
	src/tui/request_screen.c src/tui/request_screen.h \
	src/tui/requests_screen.c src/tui/requests_screen.h \
	src/tui/review_screen.c src/tui/review_screen.h \
	src/tui/row.c src/tui/row.h \
	src/tui/screen.c src/tui/screen.h \
	src/tui/send_screen.c src/tui/send_screen.h \
	src/tui/sequence.c src/tui/sequence.h \
	src/tui/session.c src/tui/session.h \
	src/tui/sign_screen.c src/tui/sign_screen.h \
	src/tui/signing_log_screen.c src/tui/signing_log_screen.h \
	src/tui/stack.h \
	src/tui/start.c src/tui/start.h \
	src/tui/statement_screen.c src/tui/statement_screen.h \
	src/tui/terminal.c src/tui/terminal.h \
	src/tui/till_screen.c src/tui/till_screen.h \
	src/tui/tui.c src/tui/tui.h \
	src/tui/unlock.c src/tui/unlock.h \
	src/tui/verify_screen.c src/tui/verify_screen.h \
	src/tui/view.c src/tui/view.h \
	src/tui/view_parts.h \
	src/tui/welcome_screen.c src/tui/welcome_screen.h \
	src/tui/window.c \
	src/tui/window_keys.c src/tui/window_keys.h

libnode_a_SOURCES = \
	src/node/batch.c src/node/batch.h \
	src/node/booker.c src/node/booker.h \
	src/node/books.c src/node/books.h \
	src/node/catch_up.c src/node/catch_up.h \
	src/node/clearing.c src/node/clearing.h \
	src/node/clerk.c src/node/clerk.h \
	src/node/collector.c src/node/collector.h \
	src/node/doctor.c src/node/doctor.h \
	src/node/ecb.c src/node/ecb.h \
	src/node/endpoint.c src/node/endpoint.h \
	src/node/errand.c src/node/errand.h \
	src/node/feeder.c src/node/feeder.h \
	src/node/founding.c src/node/founding.h \
	src/node/home.c src/node/home.h \
	src/node/import.c src/node/import.h \
	src/node/instruction.c src/node/instruction.h \
	src/node/invitations.c src/node/invitations.h \
	src/node/keyset.c src/node/keyset.h \
	src/node/ledger.c src/node/ledger.h \
	src/node/leg_checker.c src/node/leg_checker.h \
	src/node/leg_closer.c src/node/leg_closer.h \
	src/node/node.c src/node/node.h \
	src/node/notices.c src/node/notices.h \
	src/node/parcel.c src/node/parcel.h \
	src/node/policy.c src/node/policy.h \
	src/node/probe.c src/node/probe.h \
	src/node/progress.c src/node/progress.h \
	src/node/publisher.c src/node/publisher.h \
	src/node/queue.c src/node/queue.h \
	src/node/rates.c src/node/rates.h \
	src/node/recent.c src/node/recent.h \
	src/node/remote.c src/node/remote.h \
	src/node/repair.c src/node/repair.h \
	src/node/replay.c src/node/replay.h \
	src/node/roll.c src/node/roll.h \
	src/node/roster.c src/node/roster.h \
	src/node/rules.h \
	src/node/rules_members.c \
	src/node/rules_notes.c \
	src/node/rules_office.c \
	src/node/schema.c src/node/schema.h \
	src/node/sealer.c src/node/sealer.h \
	src/node/settlement.c src/node/settlement.h \
	src/node/track.c src/node/track.h \
	src/practice/actor.c src/practice/actor.h \
	src/practice/cast.c src/practice/cast.h \
	src/practice/local.c src/practice/local.h \
	src/practice/practice.c src/practice/practice.h \
	src/practice/relay.c src/practice/relay.h \
	src/practice/relay_shelf.c src/practice/relay_shelf.h \
	src/operator/circle_commands.c \
	src/operator/commands.c src/operator/commands.h \
	src/operator/dispatch.c src/operator/dispatch.h \
	src/operator/doctor_command.c \
	src/operator/help.c src/operator/help.h \
	src/operator/invitation_commands.c \
	src/operator/member_commands.c \
	src/operator/partner_commands.c \
	src/operator/practice_command.c \
	src/operator/relay_commands.c \
	src/operator/run_commands.c \
	src/operator/status_command.c \
	src/operator/task.c src/operator/task.h \
	src/operator/typed.c src/operator/typed.h

# Tests and benchmarks: each program is one file of its own name.

LDADD = libreplay.a libsupport.a libwallet.a libnode.a $(common_libs) \
	$(WALLET_LIBS) $(NODE_LIBS) $(CMOCKA_LIBS)
check_LIBRARIES = libreplay.a libsupport.a
check_PROGRAMS = $(unit_tests) $(fuzz_replays)
EXTRA_PROGRAMS = $(bench_programs)
TESTS = $(unit_tests)

# The main() of the fuzz targets, which have none of their own.
libreplay_a_SOURCES = tests/fuzz/replay.c

libsupport_a_SOURCES = \
	tests/support/big_circle.c tests/support/big_circle.h \
	tests/support/caller.c tests/support/caller.h \
	tests/support/puppet.c tests/support/puppet.h \
	tests/support/seeded.h \
	tests/support/unit.h \
	tests/support/vectors.c tests/support/vectors.h \
	tests/support/verdicts.h

unit_tests = \
	tests/unit/test_amount \
	tests/unit/test_api \
	tests/unit/test_backup_tables \
	tests/unit/test_base \
	tests/unit/test_bbqr \
	tests/unit/test_block \
	tests/unit/test_builder \
	tests/unit/test_db \
	tests/unit/test_event \
	tests/unit/test_keys \
	tests/unit/test_link \
	tests/unit/test_moment \
	tests/unit/test_net_calls \
	tests/unit/test_net_dialling \
	tests/unit/test_net_guard \
	tests/unit/test_net_relays \
	tests/unit/test_net_server \
	tests/unit/test_node \
	tests/unit/test_plan \
	tests/unit/test_practice_relay \
	tests/unit/test_seal \
	tests/unit/test_sheet \
	tests/unit/test_shop_rules \
	tests/unit/test_tree \
	tests/unit/test_tui \
	tests/unit/test_verdict \
	tests/unit/test_words

fuzz_replays = \
	tests/fuzz/fuzz_amount \
	tests/fuzz/fuzz_backup \
	tests/fuzz/fuzz_bbqr \
	tests/fuzz/fuzz_block \
	tests/fuzz/fuzz_carried \
	tests/fuzz/fuzz_csv \
	tests/fuzz/fuzz_event \
	tests/fuzz/fuzz_frame \
	tests/fuzz/fuzz_import \
	tests/fuzz/fuzz_key_file \
	tests/fuzz/fuzz_link \
	tests/fuzz/fuzz_moment \
	tests/fuzz/fuzz_proof \
	tests/fuzz/fuzz_rates \
	tests/fuzz/fuzz_receipt

# BENCHMARKS names some of those in bench/run.py; by default all run.
bench: all $(check_LIBRARIES)
	$(MAKE) $(bench_programs)
	/usr/bin/python3 $(srcdir)/bench/run.py . $(BENCHMARKS)

bench_programs = \
	bench/audit \
	bench/net \
	bench/node

# Translations, where the programs find them before they are installed.

noinst_DATA = translations/sl/LC_MESSAGES/krog.mo
CLEANFILES = $(noinst_DATA) $(EXTRA_PROGRAMS) tally e2e.log *.deb

translations/%/LC_MESSAGES/krog.mo: $(srcdir)/po/%.po
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(MSGFMT) -o $@ $<

# Data and documents

EXTRA_DIST = .ci .clang-format .clang-tidy bootstrap scripts

include data/Makefile.inc
include debian/Makefile.inc
include doc/Makefile.inc
include tests/Makefile.inc

.PHONY: bench
