"""The one thread on which every server runs and every ledger changes, so that none needs a lock."""

import asyncio
import concurrent.futures
import functools
import threading

loop = asyncio.new_event_loop()
_thread = threading.Thread(target=loop.run_forever, name="world", daemon=True)
_thread.start()

# Exceptions raised by the servers' own code. World.close() reports them, since a server that
# fails silently would pass for an injected fault.
crashes = []


def _keep_crash(_, context):
    if not isinstance(context.get("exception"), OSError):
        crashes.append(context)


loop.set_exception_handler(_keep_crash)


def on_loop(function):
    """Makes `function` callable from any thread: it runs on the loop, and the caller waits."""

    @functools.wraps(function)
    def call(*arguments, **options):
        if threading.current_thread() is _thread:
            return function(*arguments, **options)
        outcome = concurrent.futures.Future()

        def run():
            try:
                outcome.set_result(function(*arguments, **options))
            except BaseException as error:
                outcome.set_exception(error)

        loop.call_soon_threadsafe(run)
        return outcome.result()

    return call
