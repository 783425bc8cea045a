"""The in-process back end. Only `model` and `extra` may be imported without torch."""
