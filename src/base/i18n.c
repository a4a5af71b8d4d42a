#include "base/i18n.h"

#include "base/file.h"
#include "base/memory.h"

#include <libgen.h>
#include <locale.h>

/* A program that hasn't been installed has its translations beside it. */
static void find_translations(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *beside = program ? xasprintf("%s/translations", dirname(program)) : NULL;
    bindtextdomain(PACKAGE, beside && file_exists(beside) ? beside : LOCALEDIR);
}

void i18n_init(void)
{
    setlocale(LC_ALL, "");
    /* JSON and SQL want a decimal point everywhere; amounts follow LC_MONETARY instead. */
    setlocale(LC_NUMERIC, "C");
    find_translations();
    /* All text is UTF-8 inside the program, and is adapted where it leaves. */
    bind_textdomain_codeset(PACKAGE, "UTF-8");
    textdomain(PACKAGE);
}
