from engine.base.section import Section


class RollCallSettings(Section):
    """[roll_calls.NAME]"""
