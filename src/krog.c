/* The wallet: a command, or else the full screen. */
#include "base/process.h"
#include "cli/cli.h"
#include "tui/tui.h"

int main(int count, char **arguments)
{
    process_init();
    return cli_main(count, arguments, tui_run);
}
