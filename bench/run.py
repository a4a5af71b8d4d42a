"""Runs the benchmarks: run.py BUILD [NAME...]. doc/performance.md explains each."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import market
import payroll
import reading
import relay
import screens
from measure import describe_machine
from world import Programs

Benchmark = Callable[[Programs], None]


def compiled(name: str, program: str, *arguments: str) -> Benchmark:
    """One of the C programs in this folder, given the path of the program that it measures."""

    def benchmark(programs: Programs) -> None:
        command = [programs.build / "bench" / name, programs.build / program, *arguments]
        subprocess.run(command, cwd=programs.folder, check=True)

    return benchmark


BENCHMARKS: dict[str, Benchmark] = {
    "loopback": reading.time_practice_circle,
    "round-trips": reading.count_round_trips,
    "process": reading.compare_processes,
    "history": reading.time_first_history,
    "first-history": compiled("audit", "krog", "10000", "2", "1", "--history"),
    "payroll": payroll.time_payroll,
    "circle-size": reading.compare_circle_sizes,
    "screens": screens.time_screens,
    "market": market.time_market,
    "relay": relay.compare_relays,
    "relay-size": relay.compare_sizes,
    "idle-box": relay.weigh_idle_boxes,
    "node": compiled("node", "krog-node"),
    "governed": compiled("node", "krog-node", "100000", "60000", "governed"),
    "witnesses": compiled("witnesses", "krog-node", "14000", "12000", "0"),
    "large-witnesses": compiled("witnesses", "krog-node", "100000", "60000", "0"),
    "far-witnesses": compiled("witnesses", "krog-node", "4000", "2000", "50"),
    "slow-relays": compiled("witnesses", "krog-node", "4000", "2000", "100"),
    "audit": compiled("audit", "krog", "100000", "1000", "35"),
    "sparse-audit": compiled("audit", "krog", "10000", "1000", "1"),
    "long-audit": compiled("audit", "krog", "1000000", "1000", "35", "--two-cores-only"),
}


def main(build: str, *names: str) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(
            f"No benchmark is named {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}."
        )
    print(describe_machine())
    for name in names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        # In the build folder, since the temporary one may be memory and commits must reach a disk.
        with tempfile.TemporaryDirectory(dir=build, prefix="bench-") as folder:
            programs = Programs(Path(folder).resolve(), build)
            try:
                BENCHMARKS[name](programs)
            finally:
                programs.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
