"""Carrying out an order: ask the model, then the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from framebench.errors import FramebenchError
from framebench.models.model import Request
from framebench.runs.asking import Asker
from framebench.runs.background import run_to_end
from framebench.runs.folder import prepare
from framebench.runs.journal import Entry, Journal, Slot
from framebench.runs.judge import Grader, judge_requests
from framebench.runs.options import Order
from framebench.runs.plan import Plan
from framebench.runs.questioning import ask_plan, for_each
from framebench.runs.selection import frames_among
from framebench.runs.session import Session, open_session
from framebench.runs.verdicts import Verdicts


def execute(order: Order) -> FramebenchError | None:
    """Ask all that the locked folder's journal lacks, and return what stopped that, if anything."""
    prepare(order.folder, order.plan, order.info)
    with open_session(order.folder, order.delivery, order.notify) as session:
        return run_to_end(_ask(order, session))


def notes(order: Order) -> Iterator[str]:
    """What a user should know before the first request."""
    plan, settings = order.plan, order.plan.settings
    yield from order.model.info.notes
    if order.judge is not None:
        yield from (f"Judge: {note}" for note in order.judge.info.notes)
        if order.delivery.batch:
            yield "The judge is asked directly, not in batches."
    yield from (f"Skipping {task}: {why}." for task, why in plan.skipped_tasks.items())
    if plan.frames_set_aside:
        yield (
            f"{plan.frames_set_aside} frames are left out, since their episodes supply the "
            "worked examples. --shots-from takes them from another dataset."
        )
    asked = dict.fromkeys(task.name for rung in plan.rungs for task in rung.tasks)
    taught = {task for (_, _, task), turns in plan.examples.items() if turns}
    if settings.shots and (untaught := [name for name in asked if name not in taught]):
        yield f"No worked examples are given for {', '.join(untaught)}."
    if settings.answers == "likelihood" and plan.open_tasks:
        yield f"With no options to rank, these are answered in text: {', '.join(plan.open_tasks)}."


async def _ask(order: Order, session: Session) -> FramebenchError | None:
    plan, journal = order.plan, session.journal
    done = _settled(plan, journal)
    if done:
        order.notify(f"Resuming {order.folder}: {done:,} of {plan.questions:,} questions are done.")
    order.progress(done, plan.questions)

    def count(entries: Sequence[Entry]) -> None:
        nonlocal done
        done += sum(entry.role == "answer" for entry in entries)
        order.progress(min(done, plan.questions), plan.questions)

    stopped = await session.ask_through(order.model, lambda asker: ask_plan(plan, asker), count)
    if stopped or order.judge is None:
        return stopped
    return await session.ask_through(
        order.judge, lambda asker: _ask_judge(order, journal, asker), batches=False
    )


def _settled(plan: Plan, journal: Journal) -> int:
    entries = (entry for name in plan.ids for entry in journal.entries(name).values())
    return sum(entry.role == "answer" and entry.error is None for entry in entries)


async def _ask_judge(order: Order, journal: Journal, asker: Asker) -> None:
    total, done = sum(1 for _ in _for_the_judge(order.plan, journal)), 0

    async def ask(wanted: tuple[Slot, Request]) -> None:
        nonlocal done
        await asker.ask(dict([wanted]))
        done += 1
        order.progress(done, total)

    order.notify(f"The judge has {total:,} replies and descriptions of known truth to read.")
    await for_each(_for_the_judge(order.plan, journal), asker, ask)


def _for_the_judge(plan: Plan, journal: Journal) -> Iterator[tuple[Slot, Request]]:
    """Each request once. A reply whose verdict was unreadable is missing data, and goes again."""
    verdicts, seen = Verdicts(journal), set[str]()
    for requests, ungraded in _judged(plan, journal, Grader(verdicts)):
        for key in sorted(requests.keys() - seen):
            seen.add(key)
            slot = verdicts.slot(key, afresh=ungraded)
            yield slot, replace(requests[key], repeat=slot.repeat)


def _judged(
    plan: Plan, journal: Journal, grader: Grader
) -> Iterator[tuple[dict[str, Request], bool]]:
    """Requests to the judge by key, and whether they are about a reply that has no grade yet."""
    tasks = {task.name: task for rung in plan.rungs for task in rung.tasks if task.conversation}
    for frame in plan.frames():
        for entry in journal.entries(frame.id).values():
            if entry.reply is not None and (task := tasks.get(entry.task)):
                reading = task.read(entry.reply, entry.finish, frame.game)
                grade = grader.grade(task, frame, entry.reply, reading, plan.settings.history)
                reply = (task, frame, entry.reply, entry.finish)
                yield judge_requests([task], [], [reply]), grade is None
    # A shard measures the judge on its own frames, and on those that the merged run will use.
    for ids in {plan.ids, plan.unsharded_ids}:
        yield judge_requests(list(tasks.values()), frames_among(plan.dataset, ids), []), False
