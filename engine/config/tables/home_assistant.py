from engine.base.section import Section


class HomeAssistantSettings(Section):
    """[home_assistant]"""
