# gettext brings its own makefile; all the rest is built from here.
SUBDIRS = po

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -D_GNU_SOURCE \
	-DLOCALEDIR='"$(localedir)"' $(COMMON_CFLAGS) $(WALLET_CFLAGS) $(NODE_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla $(KROG_CFLAGS)
AM_LDFLAGS = $(KROG_LDFLAGS)

# The lists of sources, tests and benchmarks follow from the files that exist.

include sources.am

$(srcdir)/sources.am: always
	@$(srcdir)/scripts/list-sources

# Programs

bin_PROGRAMS = krog krog-node
noinst_LIBRARIES = libkrog.a libwallet.a libnode.a
common_libs = libkrog.a $(COMMON_LIBS) $(LIBINTL) -lm

krog_SOURCES = src/krog.c
krog_LDADD = libwallet.a $(common_libs) $(WALLET_LIBS)

krog_node_SOURCES = src/krog-node.c
krog_node_LDADD = libnode.a $(common_libs) $(NODE_LIBS)

# Tests and benchmarks: each program is one file of its own name.

LDADD = libreplay.a libsupport.a libwallet.a libnode.a $(common_libs) \
	$(WALLET_LIBS) $(NODE_LIBS) $(CMOCKA_LIBS)
check_LIBRARIES = libreplay.a libsupport.a
check_PROGRAMS = $(unit_tests) $(fuzz_replays)
EXTRA_PROGRAMS = $(bench_programs)
TESTS = $(unit_tests)

# The main() of the fuzz targets, which have none of their own.
libreplay_a_SOURCES = tests/fuzz/replay.c

# After `all`, since two makes at once would write the same archives.
benchmarks: all
	@$(MAKE) $(AM_MAKEFLAGS) $(bench_programs)

# BENCHMARKS names some of those in bench/run.py; by default all run.
bench: benchmarks
	/usr/bin/python3 $(srcdir)/bench/run.py . $(BENCHMARKS)

# Translations, where the programs find them before they are installed.

noinst_DATA = translations/sl/LC_MESSAGES/krog.mo
CLEANFILES = $(noinst_DATA) $(EXTRA_PROGRAMS) tally e2e.log *.deb

translations/%/LC_MESSAGES/krog.mo: $(srcdir)/po/%.po
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(MSGFMT) -o $@ $<

# Data and documents

EXTRA_DIST = .ci .clang-format .clang-tidy bootstrap ruff.toml scripts

include data/Makefile.inc
include debian/Makefile.inc
include doc/Makefile.inc
include tests/Makefile.inc

always:

.PHONY: bench benchmarks
