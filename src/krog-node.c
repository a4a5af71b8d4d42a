/* Runs a circle. Its commands are in operator/table.c. */
#include "base/process.h"
#include "operator/dispatch.h"

int main(int count, char **words)
{
    process_init();
    return task_main(count, words);
}
