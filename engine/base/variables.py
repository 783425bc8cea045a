"""Apart from the settings, as a camera's reader does without pydantic."""

import re

VARIABLE = re.compile(r"\$\{(\w+)\}")  # how a setting names something in .env
