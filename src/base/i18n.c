#include "base/i18n.h"

#include <locale.h>

void i18n_init(void)
{
    setlocale(LC_ALL, "");
    /* JSON and SQL want a decimal point everywhere; amounts follow LC_MONETARY instead. */
    setlocale(LC_NUMERIC, "C");
    bindtextdomain(PACKAGE, LOCALEDIR);
    /* All text is UTF-8 inside the program, and is adapted where it leaves. */
    bind_textdomain_codeset(PACKAGE, "UTF-8");
    textdomain(PACKAGE);
}
