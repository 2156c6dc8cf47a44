"""What the project holds, what each artifact came from, and the commands that make them again."""

from tmcli.phrasing import counted
from tmcli.report.blocks import Section, aside, badge, figure, fold, notice, table
from tmcli.report.markup import el
from tmcli.report.plots.trees import Step, flow
from tmcli.report.wording import written
from tmcli.stages.repeating import command_for
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.status import CURRENT, DAMAGED, GATE_MISSED, PROMOTED, STALE, Entry

_TONES = {PROMOTED: "good", STALE: "warn", GATE_MISSED: "bad", DAMAGED: "bad"}
_MOST_DRAWN = 80


def fill(subject: Subject, section: Section) -> None:
    entries, project = subject.status.entries, subject.project
    places = {(entry.ref.kind, entry.ref.name): place for place, entry in enumerate(entries)}

    def step(entry: Entry) -> Step:
        inputs = [places[key] for ref in entry.inputs.values() if (key := (ref.kind, ref.name)) in places]
        detail = entry.ref.short + f" · {entry.state}" * (entry.state != CURRENT)
        return Step(
            entry.ref.kind,
            detail,
            f"{entry.ref}: {entry.reason or entry.state}",
            _TONES.get(entry.state, "rule"),
            inputs,
        )

    for state in (DAMAGED, GATE_MISSED, STALE):
        if names := [str(entry.ref) for entry in entries if entry.state == state]:
            section.conclude(f"{state.capitalize()}: {written(names)}.", _TONES[state])
    if not section.takeaways:
        section.conclude(f"Up to date: {counted(len(entries), 'artifact')}.", "good")
    if len(entries) <= _MOST_DRAWN:
        section.add(figure("lineage", "What was made from what", flow([*map(step, entries)])))
    section.add(notice(damage, "bad") for damage in subject.status.damage)
    rows = [
        [
            str(entry.ref),
            badge(entry.state, _TONES.get(entry.state, "")),
            entry.reason,
            None if entry.state == DAMAGED else el("code", command_for(project, project.open(entry.ref))),
        ]
        for entry in entries
    ]
    listed = table(["artifact", "state", "why", "made by"], rows)
    is_well = all(entry.state in (CURRENT, PROMOTED) for entry in entries)
    section.add(fold("The commands that made them", listed) if is_well else listed)
    if any(entry.state == STALE for entry in entries) and subject.status.next:
        section.add(aside(f"To bring them up to date: {', '.join(f'`{line}`' for line in subject.status.next)}."))
    if others := [name for name in project.names("corpus") if name != subject.corpus_ref.name]:
        section.add(
            aside(f"The other sections are about one corpus. `tmcli report --corpus NAME` shows: {written(others)}.")
        )
