"""One community at each size in turn: recall, the console, and the memory that processes need."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from benchmarks.browser import Browser
from benchmarks.scale import chatter, community, footprint, pages, report
from benchmarks.service import Client, Service, processes_of

MOST_RECALLS = 1000


@dataclass
class Figures:
    recall: dict[str, list[float]]
    pages: dict[str, float]
    megabytes: dict[str, float]
    seconds: dict[str, float]


def measure(service: Service, *, sizes: list[int], members: int, whole: bool) -> None:
    """`whole` also runs `verify` and `export`, which read everything and so take longest."""
    pages.load_routes(service)
    key, owner, measured = service.key("operator"), None, []
    for held, wanted in zip([0, *sizes], sizes, strict=False):
        community.grow(service, members=members, held=held, wanted=wanted)
        server, bot = service.serve(), Client(service.url, key)
        recall = _time_recall(bot, members)
        pages.furnish(service, bot)
        owner = owner or Browser.of_first_owner(service)
        figures = Figures(recall, pages.time_all(service, owner, bot), {}, {})
        owner.connection.close()
        community.visit_everyone(service, key, members)
        web = processes_of(server, "web")
        figures.megabytes["A web process"] = max(map(footprint.peak_of, web))
        service.stop()
        measured.append(figures)
        if wanted == sizes[-1]:
            _report_times(sizes, measured)
        if whole:
            _read_everything(service, figures)
    _report_memory(sizes, measured)


def _time_recall(bot: Client, members: int) -> dict[str, list[float]]:
    """One connection, and so one process. Cold is a member's first recall since it started."""
    report.progress("timing recall")
    random = Random(0)

    def ask(member: int) -> float:
        body = chatter.scope(member) | {"text": chatter.question(random)}
        answer = bot.send("POST", "/api/v1/recall", body)
        answer.json()
        return answer.seconds

    chosen = random.sample(range(members), min(members, MOST_RECALLS))
    cold, warm = zip(*[(ask(member), ask(member)) for member in chosen], strict=True)
    anyone = [ask(random.randrange(members)) for _ in chosen]
    return {"Cold": list(cold), "Warm": list(warm), "A member at random": anyone}


def _read_everything(service: Service, figures: Figures) -> None:
    report.progress("verify and export")
    target = service.folder / "export.jsonl"
    commands = {
        "verify": ["verify"],
        "export": ["export", "confidante", str(target), "--guild", chatter.GUILD],
    }
    with ThreadPoolExecutor() as together:
        ran = together.map(lambda words: footprint.of_command(service, *words), commands.values())
        for name, (peak, seconds) in zip(commands, ran, strict=True):
            figures.megabytes[name], figures.seconds[name] = peak, seconds
    target.unlink()


def _report_times(sizes: list[int], measured: list[Figures]) -> None:
    first, last = measured[0], measured[-1]
    medians = {how: [report.median_ms(one.recall[how]) for one in measured] for how in first.recall}
    report.table(
        "Recall: median milliseconds, by memories stored",
        ["", *sizes, "Ratio", "p95 at the largest"],
        [
            [how, *ms, ms[-1] / ms[0], report.p95_ms(last.recall[how])]
            for how, ms in medians.items()
        ],
    )
    for how, ms in medians.items():
        report.target(f"recall within 1.5 times: {how.lower()}", is_met=ms[-1] <= 1.5 * ms[0])

    shared = [page for page in last.pages if all(page in one.pages for one in measured)]
    ratios = {page: last.pages[page] / first.pages[page] for page in shared}
    report.table(
        "Pages: median milliseconds, slowest first",
        ["", *sizes, "Ratio"],
        [
            [page, *(one.pages.get(page, "") for one in measured), ratios.get(page, "")]
            for page in sorted(last.pages, key=last.pages.__getitem__, reverse=True)
        ],
    )
    print(f"Not timed: {', '.join(pages.never_opened(last.pages))}.\n")
    report.target("every page within 2 times", is_met=max(ratios.values()) <= 2)
    report.target("every page under 300 ms", is_met=max(last.pages.values()) < 300)


def _report_memory(sizes: list[int], measured: list[Figures]) -> None:
    first, last = measured[0], measured[-1]
    report.table(
        "Peak megabytes",
        ["", *sizes, "Seconds at the largest"],
        [
            [what, *(one.megabytes[what] for one in measured), last.seconds.get(what, "")]
            for what in last.megabytes
        ],
    )
    report.target("a web process under 400 MB", is_met=last.megabytes["A web process"] < 400)
    for command in last.seconds:
        is_flat = last.megabytes[command] <= footprint.FLAT * first.megabytes[command]
        report.target(f"{command} in flat memory", is_met=is_flat)
