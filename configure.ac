AC_PREREQ([2.69])
AC_INIT([krog], [0.2.0])
AC_CONFIG_SRCDIR([src/base/lang.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

m4_syscmd([scripts/list-sources])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR
AC_SYS_LARGEFILE
AC_SUBST([ARFLAGS], [cr])

AM_GNU_GETTEXT([external])
AM_GNU_GETTEXT_REQUIRE_VERSION([0.19.8])

PKG_CHECK_MODULES([COMMON], [libsecp256k1 >= 0.2.0 libwebsockets >= 4.1 openssl >= 3.0
                             libcjson >= 1.7.15 libsodium sqlite3 >= 3.37 libutf8proc zlib
                             uchardet])
dnl These two have no pkg-config file.
AC_CHECK_LIB([wslay], [wslay_frame_recv], [], [AC_MSG_ERROR([wslay is missing])])
AC_CHECK_LIB([http_parser], [http_parser_execute], [], [AC_MSG_ERROR([http-parser is missing])])
PKG_CHECK_MODULES([WALLET], [ncursesw libqrencode])
PKG_CHECK_MODULES([NODE], [expat])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                  [AC_MSG_WARN([cmocka is missing, so "make check" won't build])])

dnl KROG_TRY_FLAGS(VARIABLE, FLAGS) appends each flag that compiles and links without a warning.
AC_DEFUN([KROG_TRY_FLAGS], [
  for krog_flag in $2; do
    AC_MSG_CHECKING([whether $CC takes $krog_flag])
    krog_saved_cflags=$CFLAGS
    CFLAGS="$CFLAGS -Werror $krog_flag"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string.h>]])],
                   [AC_MSG_RESULT([yes]); $1="$$1 $krog_flag"], [AC_MSG_RESULT([no])])
    CFLAGS=$krog_saved_cflags
  done
  AC_SUBST([$1])
])

AC_ARG_WITH([sanitizers], [AS_HELP_STRING([--with-sanitizers=LIST],
            [build with sanitizers, such as address,undefined or thread])])
AS_IF([test -n "$with_sanitizers" && test "$with_sanitizers" != no],
      [KROG_CFLAGS="-fsanitize=$with_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"],
      [KROG_TRY_FLAGS([KROG_CFLAGS], [-D_FORTIFY_SOURCE=2])])

KROG_TRY_FLAGS([KROG_CFLAGS],
               [-fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection])
KROG_TRY_FLAGS([KROG_LDFLAGS],
               [-pie -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack -Wl,--as-needed])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [KROG_CFLAGS="$KROG_CFLAGS -Werror"])

dnl KROG_DIRECTORY(OPTION, VARIABLE, DEFAULT) is for folders that systems place differently.
AC_DEFUN([KROG_DIRECTORY], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=DIR], [in the place of $3])],
              [$2=$withval], [$2='$3'])
  AC_SUBST([$2])
])
KROG_DIRECTORY([systemd-unit-dir], [systemd_unitdir], [${prefix}/lib/systemd/system])
KROG_DIRECTORY([zsh-completion-dir], [zsh_completiondir], [${datadir}/zsh/site-functions])

AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT
