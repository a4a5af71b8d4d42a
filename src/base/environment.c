#include "base/environment.h"

#include "base/memory.h"

const char *environment_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

char *environment_data_folder(const char *name)
{
    const char *data = environment_value("XDG_DATA_HOME");
    if (data && data[0] == '/') /* the XDG rules have a relative one ignored */
        return xasprintf("%s/%s", data, name);
    const char *home = environment_value("HOME");
    return home ? xasprintf("%s/.local/share/%s", home, name) : NULL;
}

const char *environment_temporary_folder(void)
{
    const char *folder = environment_value("TMPDIR");
    return folder ? folder : "/tmp";
}
