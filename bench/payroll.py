"""A large payroll through nginx, and the first `payments` of that wallet once it is restored."""

import resource
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "e2e"))

from boxes import Box
from measure import show
from real_node import Circle
from world import Programs, Wallet, wait_for
from world.tls import Authority

ROWS = 10_000

# As in doc/box.md, but the client is named as a stranger: a box would know loopback's address.
SERVER = """
server {{
    listen 127.0.0.1:{front} ssl;
    location / {{
        proxy_pass http://127.0.0.1:{back};
        proxy_http_version 1.1;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $http_connection;
        proxy_set_header X-Forwarded-For 203.0.113.7;
    }}
}}"""

NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid;
events {{ worker_connections 8192; }}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate {folder}/localhost.pem; ssl_certificate_key {folder}/localhost.key;
    {server}
}}"""


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def proxy_for(programs: Programs, box: Box) -> str:
    """Starts nginx with TLS before the box, and gives its URL."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        raise SystemExit("This benchmark needs nginx: install nginx-light.")
    folder = programs.folder / "proxy"
    authority = Authority(folder)
    authority.context()
    programs.environment["SSL_CERT_FILE"] = str(authority.file)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        front = unused.getsockname()[1]
    settings = folder / "nginx.conf"
    server = SERVER.format(front=front, back=box.port)
    settings.write_text(NGINX.format(folder=folder, server=server))
    programs.start(nginx, "-e", "stderr", "-c", settings)
    wait_for(lambda: is_listening(front), "nginx")
    return f"https://localhost:{front}"


def open_circle(programs: Programs) -> Circle:
    """Four boxes, of which the first books, and stands behind the proxy."""
    boxes = first, *others = [Box(programs, name) for name in "ABCD"]
    api = proxy_for(programs, first)
    first.url = api.replace("https:", "wss:")
    relays = [word for box in boxes for word in ("--relay", f"{box.url}={box.home.name}")]
    wishes = ["--name", "Works", "--currency", "EUR", "--limit", "500", "--open"]
    link = first.ok("init", *wishes, *relays, "--api", api)["link"]
    first.start()
    for box in others:
        box.ok("host", link)
        box.start()
    wait_for(lambda: "Signing from block" in first.process.err, "the node to sign")
    return Circle(link, first.port)


def time_command(work: str, wallet: Wallet, *arguments: str | Path) -> None:
    """Every payment that the command lists must be paid."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    result = wallet.ok(*arguments, timeout=1000)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if [payment["status"] for payment in result["payments"]] != ["paid"] * ROWS:
        raise SystemExit(f"{work}: not every row is paid")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    show(work, f"{wall:.2f} s, and {cpu:.2f} s of the wallet's CPU")


def time_payroll(programs: Programs) -> None:
    circle = open_circle(programs)
    with ThreadPoolExecutor(32) as joiners:
        staff = [joined.result() for joined in [joiners.submit(circle.member) for _ in range(ROWS)]]
    treasurer = programs.wallet(key=circle.member())
    treasurer.add(circle.link)
    programs.run(
        programs.krog_node,
        "--home",
        programs.folder / "A",
        "--allow-local",
        "limit",
        treasurer.key.hex,
        "500",
    ).expect(0)
    sheet = programs.folder / "payroll.csv"
    sheet.write_text("".join(f"{key.hex},0.01\n" for key in staff))
    time_command(f"A payroll of {ROWS:,} rows", treasurer, "pay", "--batch", sheet, "--yes")
    time_command("Baseline: `payments` in that home", treasurer, "payments")

    treasurer.ok("backup", programs.folder / "backup")
    restored = programs.wallet()
    restored.ok("restore", programs.folder / "backup")
    time_command("The first `payments` after a restore", restored, "payments")
