"""Drop the redraws of a progress bar that tell nothing. They can be nearly all of a log."""

import re

# A drawing of tqdm's that has its line to itself, with the line ends and cursor moves before it.
# Its label takes in the percentage.
_DRAWING = re.compile(
    rb"[\r\n](?:[\r\n ]|\x1b\[A){0,400}+([^\r\n%{]{1,200}+)(?<=\d)%\|[^|\r\n]{0,900}+\| *+"
    rb"(\d{1,15}+)/(\d{1,15}+) \[[^\]\r\n{]{0,300}+\](?: |\x1b\[[0-9;]*+[A-Za-z])*+(?=[\r\n])"
)


def without_redraws(output: bytes) -> bytes:
    """Of a bar that only goes forward, with nothing printed meanwhile, three drawings are kept.

    The first and the last give the steps of the rows around them, and the count before the last shows
    that training was still alive. `output` may be cut anywhere.
    """
    if b"%|" not in output:
        return output
    kept: list[bytes] = []
    bar, count, end = None, 0, 0
    before_last = last = b""
    for drawing in _DRAWING.finditer(output):
        label, digits, total = drawing.groups()
        own_bar, own_count = (label.rstrip(b" 0123456789"), total), int(digits)
        if drawing.start() != end or own_bar != bar or own_count < count:
            kept += [before_last, last, output[end : drawing.end()]]
            before_last = last = b""
        elif own_count > count:
            before_last, last = last, drawing[0]
        else:
            last = drawing[0]
        bar, count, end = own_bar, own_count, drawing.end()
    return b"".join([*kept, before_last, last, output[end:]])
