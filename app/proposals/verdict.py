"""The outcome of the loop, in words."""

from collections.abc import Sequence

from app.proposals.schemas import ProposalAttempt, ProposalError

_MOST_LISTED = 20


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place_of(pointer: str) -> str:
    return pointer or "(top level)"


def outcome_of(attempts: Sequence[ProposalAttempt], errors: Sequence[ProposalError]) -> str:
    repairs = counted(len(attempts) - 1, "repair")
    if errors:
        return f"Not valid{f' after {repairs}' if attempts[1:] else ''}: {counted(len(errors), 'error')}."
    if attempts[1:]:
        return f"Valid after {repairs}."
    if attempts[0].local_repairs:
        return f"Valid after {counted(len(attempts[0].local_repairs), 'local repair')}."
    return "Valid at the first attempt." if attempts[0].model else "Valid as it was given."


def validation_report(attempts: Sequence[ProposalAttempt], errors: Sequence[ProposalError]) -> str:
    lines = [outcome_of(attempts, errors)]
    lines += [f"- {place_of(error.pointer)}: {error.detail}" for error in errors[:_MOST_LISTED]]
    if errors[_MOST_LISTED:]:
        lines.append(f"- and {len(errors) - _MOST_LISTED:,} more")
    if attempts[1:]:
        lines.append(f"Errors at each attempt: {', '.join(str(len(each.errors)) for each in attempts)}.")
    return "\n".join(lines)
