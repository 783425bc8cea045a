"""Parses TOML, and puts the file and line before tomllib's own account of a mistake."""

import re
import tomllib
from typing import Any

from engine.config.owner_files import mistake
from events.errors import WatchbookError

_REMINDER = r"""Write values like "text" in straight quotes, 'D:\clips', true, 2.5 or ["a", "b"]."""
_QUOTE_THE_NAME = 'A name with a space or an accent goes in straight quotes, as in [cameras."hen run"].'
_INVISIBLE = "there is a no-break space or an invisible character. Type the line again."


def parse_toml(text: str, source: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # It quotes keys and control characters, but never a value. Before 3.14 the line is only in its words.
        problem, _, place = str(error).removesuffix(")").rpartition(" (at ")
        if found := re.fullmatch(r"line (\d+), column (\d+)", place):
            line, column = map(int, found.groups())
            rest = text.split("\n")[line - 1][column - 1 :]
            is_in_a_name = problem.startswith(("Expected '='", "Expected ']")) and re.match(
                r"\w[\w .-]*[=\]]", rest
            )
            advice = _QUOTE_THE_NAME if is_in_a_name else _REMINDER
            cause = f"{problem}. {advice}" if rest[:1].isprintable() else _INVISIBLE
            raise mistake(source, line, f"this is not valid TOML at column {column}: {cause}") from None
        cause = f"this is not valid TOML: {problem}. A quote or bracket, here or above, may be left open."
        raise mistake(source, _last_opening(text), cause) from None
    except ValueError:
        raise WatchbookError(f"{source} holds a number of thousands of digits. Shorten it.") from None
    except RecursionError:
        raise WatchbookError(f"{source} is nested too deeply. Remove some brackets.") from None


def _last_opening(text: str) -> int:
    """tomllib names no line when it runs off the end."""
    unpaired = [quotes for quotes in ('"""', "'''") if text.count(quotes) % 2]
    opening = text.rfind(unpaired[0]) if unpaired else len(text.rstrip())
    return text.count("\n", 0, opening) + 1
