"""Counts the roster, or a taught thing, at a set time, and again until all are in."""

from engine.pipeline.roll_call.calling import call_roll
from engine.pipeline.roll_call.roll import camera_for, try_roll_calls
from engine.pipeline.roll_call.rounds import rolls_due

__all__ = ["call_roll", "camera_for", "rolls_due", "try_roll_calls"]
