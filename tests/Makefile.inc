# What the tests and benchmarks need beyond their C. Patterns, because whole folders would bring
# along what running them leaves.

test_files = \
	bench/*.mjs \
	bench/*.py \
	tests/README.md \
	tests/e2e/*.py \
	tests/e2e/*/*.py \
	tests/fixtures/*.py \
	tests/fixtures/README.md \
	tests/fixtures/[0-9]* \
	tests/fuzz/*.h \
	tests/fuzz/*.py \
	tests/fuzz/*.sh \
	tests/fuzz/README.md \
	tests/fuzz/seeds \
	tests/outside-relay/*.mjs \
	tests/outside-relay/.npmrc \
	tests/outside-relay/README.md \
	tests/outside-relay/package.json \
	tests/plant-bugs \
	tests/pytest.ini \
	tests/vectors \
	tests/world/*.py

EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/,$(test_files)))
