# The man pages and the manual, which keeps its folder so that the README's links hold.

dist_man_MANS = doc/krog.1 doc/krog-node.1

dist_doc_DATA = COPYING NEWS README
nobase_dist_doc_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.png)
