EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source/format

# Builds the Debian package from the tarball, so that it holds nothing that a release lacks.
deb: dist
	rm -rf deb-build && $(MKDIR_P) deb-build
	tar -C deb-build -xf $(distdir).tar.gz
	cd deb-build/$(distdir) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	mv deb-build/$(PACKAGE)_*.deb . && rm -rf deb-build

.PHONY: deb
