"""A market of 10,000 listings by 500 members, and a home that is sent 10,000 messages."""

from contextlib import closing

from measure import Command, run, seconds, show
from reading import round_trips
from screens import DOWN, Screen, in_ms
from world import Circle, Programs, Wallet, World
from world.market import listing

COUNT = 10_000
MEMBERS = 500
APART_S = 1500  # so that they span 174 days
TEXT = "Dry beech and some oak, cut to length and brought to your door within the week. " * 2


def timed(programs: Programs, command: Command) -> str:
    wall, user, system = run(programs, ["/usr/bin/time", "-f", "%e %U %S", *command]).split()[-3:]
    return f"{wall} s, and {float(user) + float(system):.2f} s of CPU"


def time_listings(programs: Programs, circle: Circle, wallet: Wallet) -> None:
    members = circle.members(MEMBERS)
    for number, member in enumerate(members):
        circle.name(member, f"Žiga Kovač {number}")
    circle.publish(
        *(
            listing(circle, members[n % MEMBERS], f"Firewood {n}", text=TEXT, age=n * APART_S)
            for n in range(COUNT)
        )
    )
    search = wallet.command("market", "firewood", "9999")
    show("A first read of the listings", timed(programs, search))
    assert len(wallet.ok("market", "--offline")["listings"]) == COUNT
    show("A later one", timed(programs, search))
    trips = round_trips(circle, lambda: seconds(programs, search))
    show("  in round trips", f"{trips - 1:.1f} after connecting")
    with closing(Screen(wallet)) as screen:
        screen.idle(2)
        show("Opening the market", in_ms([screen.press(b"e", 1)[0]]))
        show("Down in it", in_ms([screen.press(DOWN)[1] for _ in range(21)]))
        show("A letter of a search", in_ms([screen.press(bytes([c]))[1] for c in b"oak kovac 12"]))


def time_messages(programs: Programs, circle: Circle, wallet: Wallet) -> None:
    bills = programs.folder / "bills.csv"
    bills.write_text("to,amount,memo\n" + f"{wallet.key.hex},1,Membership\n" * COUNT)
    programs.wallet(circle).ok("bill", "--batch", bills, "--yes", timeout=900)
    nobody = circle.member().hex
    for work in ("Fetching and opening the messages", "Asking again"):
        show(work, timed(programs, wallet.command("messages", nobody)))
    assert len(wallet.ok("messages", "--offline", timeout=900)["messages"]) == COUNT


def time_market(programs: Programs) -> None:
    with World() as world:
        circle = world.circle()
        wallet = programs.wallet(circle)
        wallet.ok("balance")
        time_listings(programs, circle, wallet)
        time_messages(programs, circle, wallet)
